// A loop whose length differs widely between work-items.
// groups: 3
// storage: random uint32 300
// storage: zero uint32 300
#version 450
layout(local_size_x = 100) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    uint n = inputs[i] % 5000 + 1, steps = 0;
    for (; n != 1; steps++)
        n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    results[i] = steps;
}
