// What atomics return, on a word that one work-item owns.
// groups: 4
// storage: random uint32 512
// storage: zero uint32 2304
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uvec2 inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x, at = 9 * i;
    uint a = inputs[i].x, b = inputs[i].y;
    results[at] = a;
    results[at + 1] = atomicAdd(results[at], b);
    results[at + 2] = atomicXor(results[at], a);
    results[at + 3] = atomicMin(results[at], b);
    results[at + 4] = atomicOr(results[at], a);
    results[at + 5] = atomicAnd(results[at], b);
    results[at + 6] = atomicMax(results[at], a);
    results[at + 7] = atomicExchange(results[at], b);
    results[at + 8] = atomicCompSwap(results[at], b + i % 2, a);
}
