// A compiler may load the constant before it tests the index.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint constants[4]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    data[i] = i < 4 ? constants[i] : 7;
}
