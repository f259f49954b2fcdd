// Half of the shared array is never written.
// groups: 1
// storage: zero uint32 128
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Results { uint results[]; };
shared uint halves[64];

void main()
{
    uint i = gl_LocalInvocationID.x;
    if (results[i] + i < 32)
        halves[results[i] + i] = i;
    results[gl_GlobalInvocationID.x] = halves[i];
}
