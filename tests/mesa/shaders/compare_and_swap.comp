// Products by loops of compare and swap.
// groups: 4
// storage: random uint32 256
// storage: random uint32 16
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    uint bin = i % 16, seen = 0, expected;
    do {
        expected = seen;
        seen = atomicCompSwap(results[bin], expected, expected * (inputs[i] | 1));
    } while (seen != expected);
}
