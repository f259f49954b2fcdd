// Atomics of all work-items on the same words.
// groups: 4
// storage: random uint32 256
// storage: random uint32 6
// storage: zero int32 2
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };
layout(binding = 2) buffer Extremes { int extremes[2]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    uint a = inputs[i];
    atomicAdd(results[0], a);
    atomicAnd(results[1], a | a >> 1 | a >> 2 | 0xf0f0f0f0);
    atomicOr(results[2], a & a >> 1 & a >> 2 & 0x0f0f0f0f);
    atomicXor(results[3], a);
    atomicMin(results[4], a);
    atomicMax(results[5], a);
    atomicMin(extremes[0], int(a));
    atomicMax(extremes[1], int(a));
}
