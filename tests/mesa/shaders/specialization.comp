// Specialization constants for the group, an array, a float and a branch.
// groups: 4
// storage: eighths float32 160
// storage: zero float32 160
// constants: 40 2.5 1
#version 450
layout(local_size_x_id = 0) in;
layout(binding = 0) readonly buffer Inputs { float inputs[]; };
layout(binding = 1) buffer Results { float results[]; };
layout(constant_id = 1) const float SCALE = 1;
layout(constant_id = 2) const bool REVERSE = false;
shared float tile[gl_WorkGroupSize.x];

void main()
{
    uint i = gl_GlobalInvocationID.x;
    uint local = gl_LocalInvocationIndex;
    tile[local] = inputs[i] * SCALE;
    barrier();
    results[i] = tile[REVERSE ? gl_WorkGroupSize.x - 1 - local : local];
}
