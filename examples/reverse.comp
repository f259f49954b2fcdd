// As reverse.cl, for Vulkan: a barrier is missing between the last two lines. vulkan.c runs it.
#version 450

layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { int data[]; };

shared int part[64];

void main()
{
    uint i = gl_LocalInvocationIndex;
    part[i] = data[gl_GlobalInvocationID.x];
    data[gl_GlobalInvocationID.x] = part[63 - i];
}
