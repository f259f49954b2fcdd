// Three-dimensional groups that share vectors.
// groups: 1 2 3
// storage: random uint32 1440
// storage: zero uint32 1440
#version 450
layout(local_size_x = 5, local_size_y = 4, local_size_z = 3) in;
layout(binding = 0) readonly buffer Inputs { uvec4 inputs[]; };
layout(binding = 1) buffer Results { uvec4 results[]; };
shared uvec4 cube[3][4][5];

void main()
{
    uvec3 at = gl_LocalInvocationID;
    uint i = (gl_WorkGroupID.z * 2 + gl_WorkGroupID.y) * 60 + gl_LocalInvocationIndex;
    cube[at.z][at.y][at.x].xyz = inputs[i].xyz;
    barrier();
    results[i] = uvec4(cube[2 - at.z][(at.y + 1) % 4][4 - at.x].xyz, i);
}
