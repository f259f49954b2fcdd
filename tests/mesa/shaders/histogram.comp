// Counts in shared memory, and then adds to the buffer.
// groups: 20
// storage: random uint32 480
// storage: zero uint32 24
#version 450
layout(local_size_x = 24) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };
shared uint bins[24];

void main()
{
    uint i = gl_GlobalInvocationID.x;
    uint local = gl_LocalInvocationIndex;
    bins[local] = 0;
    barrier();
    for (uint shift = 0; shift < 32; shift += 8)
        atomicAdd(bins[(inputs[i] >> shift) % 24], 1);
    barrier();
    atomicAdd(results[local], bins[local]);
}
