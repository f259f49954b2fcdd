// A sum by halving, in shared memory.
// groups: 5
// storage: random uint32 1280
// storage: zero uint32 5
#version 450
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };
shared uint sums[256];

void main()
{
    uint i = gl_GlobalInvocationID.x;
    uint local = gl_LocalInvocationIndex;
    sums[local] = inputs[i];
    for (uint stride = 128; stride > 0; stride /= 2) {
        barrier();
        if (local < stride)
            sums[local] += sums[local + stride];
    }
    if (local == 0)
        results[gl_WorkGroupID.x] = sums[0];
}
