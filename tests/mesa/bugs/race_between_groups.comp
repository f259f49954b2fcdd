// Planted bug. All groups add to the same words, without atomics.
// groups: 4
// storage: random uint32 256
// storage: zero uint32 64
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    results[gl_LocalInvocationIndex] += inputs[i];
}
