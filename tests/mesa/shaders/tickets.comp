// Each work-item draws a ticket and marks it, so every mark is made once.
// groups: 4
// storage: random uint32 256
// storage: zero uint32 257
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    uint ticket = atomicAdd(results[0], 1);
    results[1 + ticket] += inputs[ticket];
}
