// Shuffles. Each result is 1 where it agrees with a loop or a load.
// groups: 2
// needs: subgroup_shuffle subgroup_relative
// storage: random uint32 256
// storage: zero uint32 1024
#version 450
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };

void main()
{
    uint i = gl_WorkGroupID.x * 128 + gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID;
    uint lane = gl_SubgroupInvocationID, first = i - lane, a = inputs[i];
    uint at = 4 * i;
    uint last = gl_SubgroupSize - 1, up = subgroupShuffleUp(a, 1), down = subgroupShuffleDown(a, 3);
    results[at++] = uint(subgroupShuffle(a, a & last) == inputs[first + (a & last)]);
    results[at++] = uint(subgroupShuffleXor(a, 5 & last) == inputs[i ^ 5 & last]);
    results[at++] = uint(lane < 1 || up == inputs[i - 1]);
    results[at++] = uint(lane + 3 > last || down == inputs[i + 3]);
}
