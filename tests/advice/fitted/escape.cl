// arguments: <size=65536 range=100:1:16483> <size=65536 fill=0 dump>
#define ESCAPE(at)                                                    \
    uint i = at, x = in[i];                                           \
    for (uint k = in[7] + (i % 4 ? 0 : 200); k > in[7] - 20; k--)     \
        x = x * x + k;                                                \
    out[i] = x;

// launch: 16384 1 1, 128 1 1
kernel void before(global const uint *in, global uint *out)
{
    ESCAPE(get_global_id(0))
}

// launch: 16384 1 1, 128 1 1
// follows: divergence: same way
kernel void after(global const uint *in, global uint *out)
{
    ESCAPE(get_global_id(0) % 4096 * 4 + get_global_id(0) / 4096)
}
