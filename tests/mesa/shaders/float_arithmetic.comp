// Float arithmetic that needs no rounding.
// groups: 4
// storage: eighths float32 1024
// storage: zero float32 3072
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { vec4 inputs[]; };
layout(binding = 1) buffer Results { float results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x, at = 12 * i;
    float a = inputs[i].x, b = inputs[i].y, c = inputs[i].z;
    results[at++] = a + b;
    results[at++] = a - b;
    results[at++] = a * b;
    results[at++] = fma(a, b, c);
    results[at++] = -abs(a);
    results[at++] = min(a, b);
    results[at++] = max(a, -c);
    results[at++] = clamp(a, -1, 1);
    results[at++] = clamp(b, 0, 1);
    results[at++] = sign(a);
    results[at++] = step(a, b);
    results[at++] = mix(a, b, c);
}
