// Votes. Each result is 1 where it agrees with a loop or a load.
// groups: 2
// needs: subgroup_vote
// storage: random uint32 256
// storage: zero uint32 1024
#version 450
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };

void main()
{
    uint i = gl_WorkGroupID.x * 128 + gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID;
    uint lane = gl_SubgroupInvocationID, first = i - lane, a = inputs[i];
    uint at = 4 * i;
    uint rare = 0;
    for (uint k = 0; k < gl_SubgroupSize; k++)
        rare += uint(inputs[first + k] % 16 == 0);
    results[at++] = uint(subgroupAny(a % 16 == 0) == (rare > 0));
    results[at++] = uint(subgroupAll(a % 16 != 0) == (rare == 0));
    results[at++] = uint(subgroupAllEqual(first));
    results[at++] = uint(subgroupAllEqual(lane) == (gl_SubgroupSize == 1));
}
