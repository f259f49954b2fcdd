// A constant table with a dynamic index.
// groups: 4
// storage: random uint32 256
// storage: zero uint32 256
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };
const uint PRIMES[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71};

void main()
{
    uint i = gl_GlobalInvocationID.x;
    results[i] = PRIMES[inputs[i] % 20] * PRIMES[gl_WorkGroupID.x];
}
