// Vulkan allows the sine and the cosine an error of 2^-11 within pi of zero.
// groups: 4
// storage: random float32 512
// storage: zero float32 1792 1.2e-3
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { vec2 inputs[]; };
layout(binding = 1) buffer Results { float results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x, at = 7 * i;
    float a = inputs[i].x * 0.78, b = inputs[i].y;
    results[at++] = sin(a);
    results[at++] = cos(a);
    results[at++] = tan(a / 4);
    results[at++] = atan(b);
    results[at++] = atan(a, b);
    results[at++] = asin(b / 4.1);
    results[at++] = acos(b / 4.1);
}
