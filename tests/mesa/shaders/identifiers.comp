// Every built-in identifier, in three dimensions.
// groups: 4 2 3
// storage: random uint32 720
// storage: zero uint32 5760
#version 450
layout(local_size_x = 3, local_size_y = 5, local_size_z = 2) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uvec4 results[]; };

void main()
{
    uvec3 size = gl_NumWorkGroups * gl_WorkGroupSize, id = gl_GlobalInvocationID;
    uint i = (id.z * size.y + id.y) * size.x + id.x;
    results[2 * i] = uvec4(gl_LocalInvocationID, gl_LocalInvocationIndex);
    results[2 * i + 1] = uvec4(gl_WorkGroupID, inputs[i]);
}
