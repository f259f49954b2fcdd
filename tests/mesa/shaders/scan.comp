// Prefix sums, in groups whose size is no power of two.
// groups: 4
// storage: random uint32 400
// storage: zero uint32 400
#version 450
layout(local_size_x = 100) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };
shared uint sums[100];

void main()
{
    uint i = gl_GlobalInvocationID.x;
    uint local = gl_LocalInvocationIndex;
    uint sum = inputs[i];
    for (uint stride = 1; stride < 100; stride *= 2) {
        sums[local] = sum;
        barrier();
        if (local >= stride)
            sum += sums[local - stride];
        barrier();
    }
    results[i] = sum;
}
