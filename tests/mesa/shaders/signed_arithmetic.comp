// Signed arithmetic.
// groups: 4
// storage: random int32 512
// storage: zero int32 2560
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { ivec2 inputs[]; };
layout(binding = 1) buffer Results { int results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x, at = 10 * i;
    int a = inputs[i].x >> 1, b = inputs[i].y >> i % 32 | 1;
    results[at++] = -a;
    results[at++] = abs(a);
    results[at++] = sign(a);
    results[at++] = a * b;
    results[at++] = a / b;
    results[at++] = a / -3;
    results[at++] = abs(a) % (b & 0xffff);
    results[at++] = min(a, b);
    results[at++] = max(a, b);
    results[at++] = clamp(a, -99999, 1 << 29);
}
