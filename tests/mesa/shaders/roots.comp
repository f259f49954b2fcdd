// Square roots.
// groups: 4
// storage: random float32 256
// storage: zero float32 768 1e-6
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { float inputs[]; };
layout(binding = 1) buffer Results { float results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x, at = 3 * i;
    float a = abs(inputs[i]) * 100 + 0.001;
    results[at++] = sqrt(a);
    results[at++] = inversesqrt(a);
    results[at++] = sqrt(float(i));
}
