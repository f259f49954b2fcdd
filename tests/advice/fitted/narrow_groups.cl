// arguments: <size=262144> RANDOM(65536, 251) <size=262144 fill=0 dump>
#define INVERT                                               \
    uint at = get_global_id(1) * 256 + get_global_id(0);     \
    out[at] = ~in[at];

// launch: 256 128 1, 4 32 1
kernel void before(global const uint *in, global uint *out)
{
    INVERT
}

// launch: 256 128 1, 32 4 1
// follows: uncoalesced: groups 32 wide
kernel void after(global const uint *in, global uint *out)
{
    INVERT
}
