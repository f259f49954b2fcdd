// Elections and barriers. The sizes of the elected sub-groups add up to the group's.
// groups: 2
// storage: random uint32 256
// storage: zero uint32 256
#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };
shared uint covered, tile[128];

void main()
{
    uint i = gl_GlobalInvocationID.x;
    uint local = gl_LocalInvocationIndex;
    if (local == 0)
        covered = 0;
    barrier();
    uint place = gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID;
    tile[place] = place;
    subgroupBarrier();
    uint first = tile[place - gl_SubgroupInvocationID];
    if (subgroupElect())
        atomicAdd(covered, gl_SubgroupSize);
    barrier();
    results[i] = inputs[i] + covered + gl_NumSubgroups * gl_SubgroupSize + first % gl_SubgroupSize;
}
