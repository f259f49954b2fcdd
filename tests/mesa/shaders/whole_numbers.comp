// Rounding to whole numbers, with ties.
// groups: 4
// storage: eighths float32 256
// storage: zero float32 2048
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { float inputs[]; };
layout(binding = 1) buffer Results { float results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x, at = 8 * i;
    float a = inputs[i], whole;
    float part = modf(a, whole);
    results[at++] = floor(a);
    results[at++] = ceil(a);
    results[at++] = trunc(a);
    results[at++] = roundEven(a);
    results[at++] = fract(a);
    results[at++] = mod(a, 2);
    results[at++] = part;
    results[at++] = whole;
}
