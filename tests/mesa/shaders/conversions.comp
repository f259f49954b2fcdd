// Conversions between integers, floats and booleans.
// groups: 4
// storage: random int32 256
// storage: zero uint32 1792
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { int inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x, at = 7 * i;
    int a = inputs[i] >> 8;
    float f = float(a) / 64;
    results[at++] = floatBitsToUint(float(a));
    results[at++] = floatBitsToUint(float(uint(a) << 8));
    results[at++] = uint(int(f));
    results[at++] = uint(abs(f));
    results[at++] = uint(float(uint(a) << 8));
    results[at++] = uint(bool(a & 4));
    results[at++] = floatBitsToUint(float(a > 0));
}
