// arguments: <size=65536> RANDOM(16384, 251) <size=65536 fill=0 dump>
#define PARITIES(N)                                                 \
    local uint found[N];                                            \
    uint l = get_local_id(0), x = in[get_global_id(0)];             \
    if (l < N)                                                      \
        found[l] = 0;                                               \
    barrier(CLK_LOCAL_MEM_FENCE);                                   \
    for (uint k = 0; k < 6; k++)                                    \
        atomic_or(&found[(l % N & ~3) + (x >> k) % 4], x << k);     \
    barrier(CLK_LOCAL_MEM_FENCE);                                   \
    for (uint k = l + 4; l < 4 && k < N; k += 4)                    \
        found[l] |= found[k];                                       \
    if (l < 4)                                                      \
        out[get_group_id(0) * 4 + l] = found[l];

// launch: 16384 1 1, 128 1 1
kernel void before(global const uint *in, global uint *out)
{
    PARITIES(4)
}

// launch: 16384 1 1, 128 1 1
// follows: atomic-contention: copies
kernel void after(global const uint *in, global uint *out)
{
    PARITIES(32)
}
