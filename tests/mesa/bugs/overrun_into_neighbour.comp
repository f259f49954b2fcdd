// Planted bug. The last four work-items write into the buffer that follows in the same memory.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    data[i < 252 ? i : i + 68] = i;
}
