// Half of the shared array is never written.
// groups: 2
// storage: zero uint32 128
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Results { uint results[]; };
shared uint halves[64];

void main()
{
    uint i = gl_LocalInvocationID.x;
    if (i < 32)
        halves[i] = i;
    barrier();
    results[gl_GlobalInvocationID.x] = halves[63 - i];
}
