// Functions with several returns, structures, and out parameters.
// groups: 9
// storage: random uint32 126
// storage: zero uint32 126
#version 450
layout(local_size_x = 7) in;
layout(binding = 0) readonly buffer Inputs { uvec2 inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };
struct Pair { uint a, b; };
uint divisor(inout Pair pair, out uint steps)
{
    for (steps = 0; pair.b != 0; steps++) {
        if (pair.b == 1)
            return 1;
        pair = Pair(pair.b, pair.a % pair.b);
    }
    return pair.a;
}

void main()
{
    uint i = gl_GlobalInvocationID.x, at = 2 * i;
    Pair pair = Pair(inputs[i].x % 10000, inputs[i].y % 10000);
    uint steps;
    results[at] = divisor(pair, steps);
    results[at + 1] = steps + pair.a;
}
