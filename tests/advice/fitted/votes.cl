// arguments: <size=262144> RANDOM(65536, 251) <size=262144 fill=0 dump>
#define VOTES(COPIES)                                               \
    local uint votes[2 * COPIES];                                   \
    uint l = get_local_id(0), x = in[get_global_id(0)];             \
    if (l < 2 * COPIES)                                             \
        votes[l] = 0;                                               \
    barrier(CLK_LOCAL_MEM_FENCE);                                   \
    for (int k = 0; k < 8; k++)                                     \
        atomic_inc(&votes[(x >> k & 1) * COPIES + l % COPIES]);     \
    barrier(CLK_LOCAL_MEM_FENCE);                                   \
    if (l < 2) {                                                    \
        uint sum = 0;                                               \
        for (int k = 0; k < COPIES; k++)                            \
            sum += votes[l * COPIES + k];                           \
        out[get_group_id(0) * 2 + l] = sum;                         \
    }

// launch: 32768 1 1, 256 1 1
kernel void before(global const uint *in, global uint *out)
{
    VOTES(1)
}

// launch: 32768 1 1, 256 1 1
// follows: atomic-contention: several copies
kernel void after(global const uint *in, global uint *out)
{
    VOTES(16)
}
