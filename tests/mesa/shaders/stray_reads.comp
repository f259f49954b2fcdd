// Reads past a buffer of zeros, which robust access makes safe.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Zeros { uint zeros[]; };
layout(binding = 1) buffer Results { uint results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    results[i] += zeros[i * 50] + 1;
}
