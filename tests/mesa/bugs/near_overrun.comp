// Planted bug. The last six work-items write past the end of the results.
// groups: 4
// storage: random uint32 256
// storage: zero uint32 250
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    results[i] = inputs[i];
}
