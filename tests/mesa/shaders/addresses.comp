// Buffers that are reached by their device addresses.
#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 64) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
layout(push_constant) uniform Push { Words left, right, results; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    Words chosen = i % 3 == 0 ? left : right;
    results.at[i] = chosen.at[255 - i] - left.at[i];
    atomicAdd(results.at[i], i);
}
