// A histogram in a texel buffer.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0, r32ui) uniform uimageBuffer bins;
layout(binding = 1) readonly buffer Inputs { uint inputs[]; };

void main()
{
    uint a = inputs[gl_GlobalInvocationID.x];
    imageAtomicAdd(bins, int(a % imageSize(bins)), a >> 20);
}
