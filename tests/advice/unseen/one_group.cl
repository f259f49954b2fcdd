// arguments: <size=65536> RANDOM(16384, 251) <size=65536 fill=0 dump>
// machines: rogue-gt7600 warp32
#define SCRAMBLE                                                              \
    for (uint i = get_global_id(0); i < 16384; i += get_global_size(0)) {     \
        uint x = i;                                                           \
        for (int k = 0; k < 8; k++)                                           \
            x = x * 1664525 ^ x >> 9;                                         \
        out[i] = x;                                                           \
    }

// launch: 512 1 1, 256 1 1
kernel void before(global const uint *in, global uint *out)
{
    SCRAMBLE
}

// launch: 16384 1 1, 256 1 1
// follows: small-grid: cut the work
kernel void after(global const uint *in, global uint *out)
{
    SCRAMBLE
}
