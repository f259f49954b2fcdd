// Logic, shifts and rotations.
// groups: 4
// storage: random uint32 512
// storage: zero uint32 2048
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uvec2 inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x, at = 8 * i;
    uint a = inputs[i].x, b = inputs[i].y;
    uint n = i % 32;
    results[at++] = a & b;
    results[at++] = a | ~b;
    results[at++] = a ^ b;
    results[at++] = a << n;
    results[at++] = a >> n;
    results[at++] = uint(int(a) >> n);
    results[at++] = a << n | a >> (32 - n) % 32;
    results[at++] = a >> 24 | a << 8;
}
