// Private arrays that are too large for registers.
// groups: 12
// storage: random uint32 768
// storage: zero uint32 768
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    uint table[200];
    uvec4 quads[24];
    for (uint k = 0; k < 200; k++)
        table[k] = k * inputs[i];
    for (uint k = 0; k < 24; k++)
        quads[k] = uvec4(k, i, table[k], 1);
    uint hash = inputs[i];
    for (uint k = 0; k < 30; k++) {
        hash = hash * 33 + table[hash % 200] + quads[hash % 24][k % 4];
        table[(hash >> 8) % 200] = hash;
        quads[(hash >> 16) % 24].yz += hash;
    }
    results[i] = hash;
}
