// Planted bug. No barrier stands between the write to shared memory and the read.
// groups: 4
// storage: random uint32 256
// storage: zero uint32 256
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };
shared uint tile[64];

void main()
{
    uint i = gl_GlobalInvocationID.x;
    uint local = gl_LocalInvocationIndex;
    tile[local] = inputs[i];
    results[i] = tile[63 - local];
}
