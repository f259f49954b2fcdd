// What atomics return, on a shared word that one work-item owns.
// groups: 4
// storage: random uint32 512
// storage: zero uint32 2304
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uvec2 inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };
shared uint words[64];

void main()
{
    uint i = gl_GlobalInvocationID.x, at = 9 * i;
    uint local = gl_LocalInvocationIndex;
    uint a = inputs[i].x, b = inputs[i].y;
    words[local] = a;
    results[at + 1] = atomicAdd(words[local], b);
    results[at + 2] = atomicXor(words[local], a);
    results[at + 3] = atomicMin(words[local], b);
    results[at + 4] = atomicOr(words[local], a);
    results[at + 5] = atomicAnd(words[local], b);
    results[at + 6] = atomicMax(words[local], a);
    results[at + 7] = atomicExchange(words[local], b);
    results[at + 8] = atomicCompSwap(words[local], b + i % 2, a);
    results[at] = words[local];
}
