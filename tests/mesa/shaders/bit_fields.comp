// Bit fields of every offset, and of widths from 0.
// groups: 4
// storage: random uint32 512
// storage: zero uint32 1280
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uvec2 inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x, at = 5 * i;
    uint a = inputs[i].x, b = inputs[i].y;
    int offset = int(i % 32), bits = int(b % (33 - offset));
    results[at++] = bitfieldExtract(a, offset, bits);
    results[at++] = uint(bitfieldExtract(int(a), offset, bits));
    results[at++] = bitfieldInsert(a, b, offset, bits);
    results[at++] = bitfieldExtract(a, 8, 8);
    results[at++] = uint(bitfieldExtract(int(a), 16, 16));
}
