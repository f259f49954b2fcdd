// arguments: <size=4> 50 <size=512 fill=0 dump>
// machines: vortex-2.3 vortex-3.0
#define WALK                         \
    uint x = get_global_id(0);       \
    for (uint k = in[0]; k; k--)     \
        x = x * x + k;               \
    out[get_global_id(0)] = x;

// launch: 128 1 1, 8 1 1
// options: --set warps=2
kernel void before(global const uint *in, global uint *out)
{
    WALK
}

// launch: 128 1 1, 8 1 1
// follows: occupancy: warps=4
// options: --set warps=4
kernel void after(global const uint *in, global uint *out)
{
    WALK
}
