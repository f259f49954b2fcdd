// arguments: <size=262144> RANDOM(65536, 251) <size=262144 fill=0 dump>
#define SUMS(ROW)                                         \
    local float rows[32 * ROW];                           \
    uint l = get_local_id(0), i = get_global_id(0);       \
    rows[l / 16 * ROW + l % 16] = in[i];                  \
    rows[(l / 16 + 16) * ROW + l % 16] = in[i + 256];     \
    barrier(CLK_LOCAL_MEM_FENCE);                         \
    float sum = 0;                                        \
    for (int k = 0; k < 16; k++)                          \
        sum = sum * 0.5f + rows[l % 32 * ROW + k];        \
    out[i] = sum;

// launch: 16384 1 1, 256 1 1
kernel void before(global const float *in, global float *out)
{
    SUMS(16)
}

// launch: 16384 1 1, 256 1 1
// follows: bank-conflict: rows are
kernel void after(global const float *in, global float *out)
{
    SUMS(17)
}
