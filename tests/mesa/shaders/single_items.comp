// Groups of one work-item, with a barrier.
// groups: 70
// storage: random uint32 70
// storage: zero uint32 70
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };
shared uint kept;

void main()
{
    uint i = gl_GlobalInvocationID.x;
    kept = inputs[i];
    barrier();
    results[i] = kept + gl_WorkGroupID.x;
}
