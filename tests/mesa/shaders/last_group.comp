// The group that finishes last adds up what all have found.
// groups: 4
// storage: zero uint32 6
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Data { uint finished, total, parts[]; };
shared bool is_last;

void main()
{
    if (gl_LocalInvocationIndex == 0) {
        parts[gl_WorkGroupID.x] = gl_WorkGroupID.x + 100;
        memoryBarrierBuffer();
        is_last = atomicAdd(finished, 1) == 3;
    }
    barrier();
    if (is_last && gl_LocalInvocationIndex == 63) {
        memoryBarrierBuffer();
        total = parts[0] + parts[1] + parts[2] + parts[3];
    }
}
