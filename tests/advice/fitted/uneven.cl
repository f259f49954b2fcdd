// arguments: <size=262144> RANDOM(65536, 251) <size=262144 fill=0 dump>
#define PREPARE(WORKERS)                                          \
    local uint table[256];                                        \
    uint l = get_local_id(0);                                     \
    if (l < WORKERS)                                              \
        for (uint k = l; k < get_local_size(0); k += WORKERS)     \
            table[k] = in[get_group_id(0) * 256 + k];             \
    barrier(CLK_LOCAL_MEM_FENCE);                                 \
    out[get_global_id(0)] = table[255 - l];

// launch: 32768 1 1, 256 1 1
kernel void before(global const uint *in, global uint *out)
{
    PREPARE(32)
}

// launch: 32768 1 1, 256 1 1
// follows: barrier: even out
kernel void after(global const uint *in, global uint *out)
{
    PREPARE(256)
}
