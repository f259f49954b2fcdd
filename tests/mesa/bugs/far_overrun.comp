// Planted bug. One work-item writes 64 MiB past the results.
// groups: 4
// storage: random uint32 256
// storage: zero uint32 256
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    results[i == 77 ? 1 << 24 : i] = inputs[i];
}
