// Taking floats apart and putting them together.
// groups: 4
// storage: random float32 256
// storage: zero float32 1280
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { float inputs[]; };
layout(binding = 1) buffer Results { float results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x, at = 5 * i;
    float a = inputs[i];
    int exponent;
    float fraction = frexp(a, exponent);
    float odd = uintBitsToFloat(0x7f000000 + (i % 4 << 22));
    results[at++] = fraction;
    results[at++] = exponent;
    results[at++] = ldexp(a, int(i % 40) - 10);
    results[at++] = float(isinf(odd));
    results[at++] = float(isnan(odd));
}
