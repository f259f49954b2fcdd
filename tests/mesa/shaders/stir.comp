// Changes every word, in a way that shows how often and in what order it ran.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint key; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    if (i < data.length())
        data[i] = data[i] * 33 + key + i;
}
