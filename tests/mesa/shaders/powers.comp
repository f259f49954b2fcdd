// Powers and logarithms.
// groups: 4
// storage: random float32 512
// storage: zero float32 1792 2e-5
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { vec2 inputs[]; };
layout(binding = 1) buffer Results { float results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x, at = 7 * i;
    float a = inputs[i].x, b = abs(inputs[i].y) + 0.1;
    results[at++] = exp(a);
    results[at++] = exp2(a);
    results[at++] = log(b);
    results[at++] = log2(b);
    results[at++] = pow(b, a);
    results[at++] = tanh(a);
    results[at++] = sinh(a);
}
