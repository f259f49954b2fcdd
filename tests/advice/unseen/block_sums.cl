// arguments: <size=524288 fill=3> <size=32768 fill=0 dump>
#define SUMS(at)                            \
    uint i = get_global_id(0), sum = 0;     \
    for (uint k = 0; k < 16; k++)           \
        sum += in[at];                      \
    out[i] = sum;

// launch: 8192 1 1, 128 1 1
kernel void before(global const uint *in, global uint *out)
{
    SUMS(i * 16 + k)
}

// launch: 8192 1 1, 128 1 1
// follows: uncoalesced: neighbouring
kernel void after(global const uint *in, global uint *out)
{
    SUMS(k * 8192 + i)
}
