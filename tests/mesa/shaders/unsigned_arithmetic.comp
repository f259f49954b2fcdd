// Unsigned arithmetic.
// groups: 4
// storage: random uint32 512
// storage: zero uint32 2560
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uvec2 inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x, at = 10 * i;
    uint a = inputs[i].x, b = inputs[i].y >> i % 32 | 1;
    results[at++] = a + b;
    results[at++] = a - b;
    results[at++] = a * b;
    results[at++] = a / b;
    results[at++] = a % b;
    results[at++] = a / 10;
    results[at++] = a % 7;
    results[at++] = min(a, b);
    results[at++] = max(a, b);
    results[at++] = clamp(a, 1000u, 1u << 31);
}
