// arguments: <size=262144> RANDOM(65536, 251) <size=262144 fill=0 dump>
#define SCALE(x, y)                                          \
    uint at = get_global_id(y) * 256 + get_global_id(x);     \
    out[at] = in[at] * 3 + 1;

// launch: 128 256 1, 16 16 1
kernel void before(global const float *in, global float *out)
{
    SCALE(1, 0)
}

// launch: 256 128 1, 16 16 1
// follows: uncoalesced: swap
kernel void after(global const float *in, global float *out)
{
    SCALE(0, 1)
}
