// arguments: <size=65536> RANDOM(16384, 251) <size=65536 fill=0 dump>
#define TOTALS(N)                                                 \
    local uint part[128], sums[N];                                \
    uint l = get_local_id(0), sum = 0;                            \
    part[l] = in[get_global_id(0)];                               \
    barrier(CLK_LOCAL_MEM_FENCE);                                 \
    if (l < N) {                                                  \
        _Pragma("nounroll") for (uint k = l; k < 128; k += N)     \
            sum += part[k];                                       \
        sums[l] = sum;                                            \
    }                                                             \
    barrier(CLK_LOCAL_MEM_FENCE);                                 \
    sum = 0;                                                      \
    for (uint k = 0; k < N; k++)                                  \
        sum += sums[k];                                           \
    out[get_global_id(0)] = sum;

// launch: 16384 1 1, 128 1 1
kernel void before(global const uint *in, global uint *out)
{
    TOTALS(1)
}

// launch: 16384 1 1, 128 1 1
// follows: divergence: spread
kernel void after(global const uint *in, global uint *out)
{
    TOTALS(8)
}
