// Unpacking. The halves are made finite and normal.
// groups: 4
// storage: random uint32 256
// storage: zero float32 4096 3e-7
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { vec4 results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x, at = 4 * i;
    uint a = inputs[i];
    results[at++] = unpackUnorm4x8(a);
    results[at++] = unpackSnorm4x8(a);
    results[at++] = vec4(unpackUnorm2x16(a), unpackSnorm2x16(a));
    results[at++] = unpackHalf2x16(a & 0xbfffbfff | 0x20002000).xyyx;
}
