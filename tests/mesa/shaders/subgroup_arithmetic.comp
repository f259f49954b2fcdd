// Reductions and scans. Each result is 1 where it agrees with a loop or a load.
// groups: 2
// needs: subgroup_arithmetic
// storage: random uint32 256
// storage: zero uint32 1792
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };

void main()
{
    uint i = gl_WorkGroupID.x * 128 + gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID;
    uint lane = gl_SubgroupInvocationID, first = i - lane, a = inputs[i];
    uint at = 7 * i;
    uint sum = 0, before = 0, least = ~0u, mixed = 0, odd_sum = 0;
    for (uint k = 0; k < gl_SubgroupSize; k++) {
        uint other = inputs[first + k];
        sum += other;
        before += k < lane ? other : 0;
        least = min(least, other);
        mixed ^= other;
        odd_sum += other * (other & 1);
    }
    if ((a & 1) != 0)
        odd_sum -= subgroupAdd(a);
    results[at++] = uint((a & 1) == 0 || odd_sum == 0);
    results[at++] = uint(subgroupAdd(a) == sum);
    results[at++] = uint(subgroupExclusiveAdd(a) == before);
    results[at++] = uint(subgroupInclusiveAdd(a) == before + a);
    results[at++] = uint(subgroupMin(a) == least);
    results[at++] = uint(subgroupXor(a) == mixed);
    results[at++] = uint(subgroupAdd(0.5) == gl_SubgroupSize * 0.5);
}
