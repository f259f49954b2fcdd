// Divergent break and continue in nested loops.
// groups: 3
// storage: random uint32 72
// storage: zero uint32 72
#version 450
layout(local_size_x = 24) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    uint a = inputs[i], sum = 0;
    for (uint row = 0; row < a % 7; row++) {
        if ((a >> row & 3) == 0)
            continue;
        uint column = 0;
        do {
            sum = sum * 31 + inputs[(a + row * column) % 72];
            if (sum % 5 == 0)
                break;
        } while (++column <= row);
        if (sum % 11 == 0)
            break;
    }
    results[i] = sum;
}
