// The lengths of arrays that end their buffers.
// groups: 2
// storage: random uint32 104
// storage: zero uint32 77
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uvec4 head; uvec2 pairs[]; };
layout(binding = 1) buffer Results { uint results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    if (i < results.length())
        results[i] = pairs[i % pairs.length()].y + head.x * pairs.length();
}
