// Writes the counts of an indirect dispatch.
#version 450
layout(local_size_x = 3) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint key; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    data[i] = (key + 3 * i) % 8 + 1;
}
