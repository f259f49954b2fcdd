// Planted bug. The work-items of a single thread count without atomics.
// groups: 1
// storage: zero uint32 4
#version 450
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { uint counts[]; };

void main()
{
    counts[gl_LocalInvocationIndex % 4]++;
}
