// A uniform buffer with constant, uniform and divergent indices.
// groups: 4
// storage: random uint32 256
// storage: zero uint32 4096
// uniform: random uint32 256
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uvec4 results[]; };
layout(binding = 2) uniform Table {
    uvec4 scale;
    uint words[3];
    uvec4 rows[60];
};

void main()
{
    uint i = gl_GlobalInvocationID.x, at = 4 * i;
    uint a = inputs[i];
    results[at++] = rows[5] + scale;
    results[at++] = rows[gl_WorkGroupID.x];
    results[at++] = rows[a % 60];
    results[at++] = uvec4(words[a % 3], rows[a % 7][a >> 30], scale.wz);
}
