// The 16 KiB of shared memory that every device has.
// groups: 20
// storage: random uint32 10240
// storage: zero uint32 10240
#version 450
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Inputs { uvec4 inputs[]; };
layout(binding = 1) buffer Results { uvec4 results[]; };
shared uvec4 block[1024];

void main()
{
    uint i = gl_GlobalInvocationID.x;
    uint local = gl_LocalInvocationIndex;
    for (uint k = local; k < 1024; k += 128)
        block[k] = inputs[i] + k;
    barrier();
    results[i] = block[inputs[i].x % 1024] ^ block[1023 - local];
}
