// Planted bug. A barrier does not order two groups, even if they share a thread.
// groups: 2
// storage: zero uint32 96
#version 450
layout(local_size_x = 24) in;
layout(binding = 0) buffer Data { uint data[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    data[i] = i + 1;
    barrier();
    data[48 + i] = data[(i + 24) % 48];
}
