// Atomics of a group on the same shared words.
// groups: 4
// storage: random uint32 96
// storage: zero uint32 96
#version 450
layout(local_size_x = 24) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };
shared uint words[6];
shared int extremes[2];

void main()
{
    uint i = gl_GlobalInvocationID.x;
    uint local = gl_LocalInvocationIndex;
    uint a = inputs[i];
    if (local < 6)
        words[local] = a;
    if (local < 2)
        extremes[local] = 0;
    barrier();
    atomicAdd(words[0], a);
    atomicAnd(words[1], a | a >> 1 | a >> 2 | 0xf0f0f0f0);
    atomicOr(words[2], a & a >> 1 & a >> 2 & 0x0f0f0f0f);
    atomicXor(words[3], a);
    atomicMin(words[4], a);
    atomicMax(words[5], a);
    atomicMin(extremes[0], int(a));
    atomicMax(extremes[1], int(a));
    barrier();
    results[i] = local % 8 < 6 ? words[local % 8] : uint(extremes[local % 2]);
}
