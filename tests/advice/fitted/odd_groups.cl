// arguments: <size=65536> RANDOM(16384, 251) <size=65536 fill=0 dump>
#define MIX                                 \
    uint x = get_global_id(0);              \
    for (int k = 0; k < 24; k++)            \
        x = (x ^ x >> 7) * 2654435761u;     \
    out[get_global_id(0)] = x;

// launch: 15360 1 1, 48 1 1
kernel void before(global const uint *in, global uint *out)
{
    MIX
}

// launch: 15360 1 1, 64 1 1
// follows: partial-warps: multiple
kernel void after(global const uint *in, global uint *out)
{
    MIX
}
