// Thousands of small groups, each with shared memory of its own.
// groups: 2500
// storage: random uint32 17500
// storage: zero uint32 17500
#version 450
layout(local_size_x = 7) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };
shared uint ring[7];

void main()
{
    uint i = gl_GlobalInvocationID.x;
    uint local = gl_LocalInvocationIndex;
    ring[local] = inputs[i];
    barrier();
    results[i] = ring[(local + 1) % 7] - ring[(local + 4) % 7];
}
