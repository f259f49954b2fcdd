// Ballots and broadcasts. Each result is 1 where it agrees with a loop or a load.
// groups: 2
// needs: subgroup_ballot
// storage: random uint32 256
// storage: zero uint32 1536
#version 450
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };

void main()
{
    uint i = gl_WorkGroupID.x * 128 + gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID;
    uint lane = gl_SubgroupInvocationID, first = i - lane, a = inputs[i];
    uint at = 6 * i;
    uint odd = 0, below = 0;
    for (uint k = 0; k < gl_SubgroupSize; k++) {
        odd += inputs[first + k] & 1;
        below += inputs[first + k] & uint(k < lane);
    }
    uvec4 ballot = subgroupBallot((a & 1) != 0);
    results[at++] = uint(subgroupBallotBitCount(ballot) == odd);
    results[at++] = uint(subgroupBallotExclusiveBitCount(ballot) == below);
    results[at++] = uint(subgroupBallotBitExtract(ballot, lane) == ((a & 1) != 0));
    results[at++] = uint(subgroupBallotFindLSB(gl_SubgroupEqMask) == lane);
    results[at++] = uint(subgroupBroadcastFirst(a) == inputs[first]);
    results[at++] = uint(subgroupBroadcast(a, 0) == inputs[first]);
}
