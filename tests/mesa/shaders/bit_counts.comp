// Counting and finding bits, also of 0 and of all ones.
// groups: 4
// storage: random uint32 256
// storage: zero int32 1536
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { int results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x, at = 6 * i;
    uint a = inputs[i] >> i % 32 << i / 8;
    results[at++] = bitCount(a);
    results[at++] = findLSB(a);
    results[at++] = findMSB(a);
    results[at++] = findMSB(int(a));
    results[at++] = findMSB(~int(a));
    results[at++] = int(bitfieldReverse(a));
}
