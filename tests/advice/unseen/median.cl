// arguments: <size=262144> RANDOM(65536, 251) <size=262144 fill=0 dump>
#define RANK(from)                      \
    uint own = (from)[4], rank = 0;     \
    for (int k = 0; k < 9; k++)         \
        rank += (from)[k] < own;        \
    out[get_global_id(0)] = rank;

// launch: 32768 1 1, 256 1 1
kernel void before(global const uint *in, global uint *out)
{
    RANK(in + get_global_id(0))
}

// launch: 32768 1 1, 256 1 1
// follows: local-reuse: tile
kernel void after(global const uint *in, global uint *out)
{
    local uint tile[264];
    for (uint k = get_local_id(0); k < 264; k += 256)
        tile[k] = in[get_group_id(0) * 256 + k];
    barrier(CLK_LOCAL_MEM_FENCE);
    RANK(tile + get_local_id(0))
}
