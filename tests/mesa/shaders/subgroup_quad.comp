// Exchanges within fours.
// groups: 2
// needs: subgroup_quad
// storage: random uint32 256
// storage: zero uint32 1024
#version 450
#extension GL_KHR_shader_subgroup_quad : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };

void main()
{
    uint i = gl_WorkGroupID.x * 128 + gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID;
    uint lane = gl_SubgroupInvocationID, first = i - lane, a = inputs[i];
    uint at = 4 * i;
    results[at++] = subgroupQuadBroadcast(a, 2);
    results[at++] = subgroupQuadSwapHorizontal(a);
    results[at++] = subgroupQuadSwapVertical(a);
    results[at++] = subgroupQuadSwapDiagonal(a);
}
