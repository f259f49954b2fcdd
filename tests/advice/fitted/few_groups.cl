// arguments: <size=65536> RANDOM(16384, 251) <size=65536 fill=0 dump>
// machines: rogue-gt7600 warp32
#define STRIDE                                                              \
    for (uint i = get_global_id(0); i < 16384; i += get_global_size(0))     \
        out[i] = in[i] * in[i] + 1;

// launch: 512 1 1, 128 1 1
kernel void before(global const float *in, global float *out)
{
    STRIDE
}

// launch: 16384 1 1, 128 1 1
// follows: small-grid: cut the work
kernel void after(global const float *in, global float *out)
{
    STRIDE
}
