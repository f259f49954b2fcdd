// arguments: <size=131072 range=64:1:32831> <size=65536 fill=0 dump>
// machines: rogue-gt7600 warp32
#define HOPS(WORKERS)                                                        \
    local uint ends[256];                                                    \
    uint l = get_local_id(0), first = get_group_id(0) * 256;                 \
    for (uint k = l; l < WORKERS && k < get_local_size(0); k += WORKERS)     \
        ends[k] = in[in[in[first + k]]];                                     \
    barrier(CLK_LOCAL_MEM_FENCE);                                            \
    out[first + l] = ends[l ^ 32];

// launch: 16384 1 1, 256 1 1
kernel void before(global const uint *in, global uint *out)
{
    HOPS(64)
}

// launch: 16384 1 1, 256 1 1
// follows: barrier: even out
kernel void after(global const uint *in, global uint *out)
{
    HOPS(256)
}
