// arguments: <size=65536> RANDOM(16384, 251) <size=65536 fill=0 dump>
#define CHECKSUM                               \
    uint x = in[get_global_id(0)];             \
    for (int k = 0; k < 16; k++)               \
        x = x >> 1 ^ (x & 1) * 0xedb88320;     \
    out[get_global_id(0)] = x;

// launch: 16000 1 1, 40 1 1
kernel void before(global const uint *in, global uint *out)
{
    CHECKSUM
}

// launch: 16000 1 1, 64 1 1
// follows: partial-warps: multiple
kernel void after(global const uint *in, global uint *out)
{
    CHECKSUM
}
