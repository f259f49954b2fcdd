// Carries, borrows, and the high words of products.
// groups: 4
// storage: random uint32 512
// storage: zero uint32 2048
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uvec2 inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x, at = 8 * i;
    uint a = inputs[i].x, b = inputs[i].y;
    uint carry, borrow, high, low;
    int signed_high, signed_low;
    uint sum = uaddCarry(a, b, carry), difference = usubBorrow(a, b, borrow);
    umulExtended(a, b, high, low);
    imulExtended(int(a), int(b), signed_high, signed_low);
    results[at++] = sum;
    results[at++] = carry;
    results[at++] = difference;
    results[at++] = borrow;
    results[at++] = high;
    results[at++] = low;
    results[at++] = uint(signed_high);
    results[at++] = uint(signed_low);
}
