// arguments: <size=4> 10 <size=65536 fill=0 dump>
#define DIGITS(base)                                            \
    uint x = get_global_id(0) * 7919, sum = 0;                  \
    for (int k = 0; k < 6; k++, x /= base) sum += x % base;     \
    out[get_global_id(0)] = sum;

// launch: 16384 1 1, 256 1 1
kernel void before(global const uint *in, global uint *out)
{
    DIGITS(in[0])
}

// launch: 16384 1 1, 256 1 1
// follows: slow-operation: constant
kernel void after(global const uint *in, global uint *out)
{
    DIGITS(10)
}
