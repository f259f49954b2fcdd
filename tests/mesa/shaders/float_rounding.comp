// Sums and products, which Vulkan requires to be correctly rounded.
// groups: 4
// storage: random float32 1024
// storage: zero float32 1024 5e-7
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { vec4 inputs[]; };
layout(binding = 1) buffer Results { float results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x, at = 4 * i;
    float a = inputs[i].x, b = inputs[i].y, c = inputs[i].z;
    precise float sum = a + b, product = a * c;
    results[at++] = sum;
    results[at++] = product;
    results[at++] = a / (abs(b) + 0.5);
    results[at++] = 1 / (abs(c) + 0.01);
}
