// Marks which of 8 x 8 x 8 groups ran.
#version 450
layout(local_size_x = 2, local_size_y = 3) in;
layout(binding = 0) buffer Data { uint data[]; };

void main()
{
    uvec3 id = gl_WorkGroupID, count = gl_NumWorkGroups;
    atomicAdd(data[(id.z * 8 + id.y) * 8 + id.x],
              count.x + count.y * 8 + count.z * 64 + gl_GlobalInvocationID.y);
}
