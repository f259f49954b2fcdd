// Nested divergent branches, some of which store.
// groups: 4
// storage: random uint32 256
// storage: zero uint32 256
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    uint a = inputs[i];
    if (a % 3 == 0) {
        if ((a & 16) != 0)
            results[i] = a >> 3;
        else if (a > 1u << 31)
            results[i] = inputs[a % 256];
    } else if (gl_WorkGroupID.x == 1) {
        results[i] = 7;
    } else {
        results[i] = (a & 1) != 0 && inputs[i ^ 1] < a ? ~a : a * 5;
    }
}
