// arguments: <size=65536 range=30:1:16413> <size=65536 fill=0 dump>
#define KINDS(at)                                                     \
    uint i = at, x = in[i];                                           \
    if (i % 2)                                                        \
        for (uint k = in[0]; k; k--) x = (x << 3) - (x >> 2) + k;     \
    else                                                              \
        for (uint k = in[0]; k; k--) x = x * 33 ^ k;                  \
    out[i] = x;

// launch: 16384 1 1, 128 1 1
kernel void before(global const uint *in, global uint *out)
{
    KINDS(get_global_id(0))
}

// launch: 16384 1 1, 128 1 1
// follows: divergence: same way
kernel void after(global const uint *in, global uint *out)
{
    KINDS(get_global_id(0) % 8192 * 2 + get_global_id(0) / 8192)
}
