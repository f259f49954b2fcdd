// Returns from within a loop, and past the end of the data.
// groups: 4
// storage: random uint32 250
// storage: zero uint32 250
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    if (i >= 250)
        return;
    for (uint k = 0; k < 20; k++) {
        if (inputs[(i + k) % 250] % 8 == 0)
            return;
        results[i] += k;
    }
    results[i] = ~results[i];
}
