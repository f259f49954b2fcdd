// arguments: <size=262208> RANDOM(65552, 9) <size=262144 fill=0 dump>
#define FIR(N)                                                       \
    local float tile[128 * N + 16];                                  \
    uint l = get_local_id(0), first = get_group_id(0) * 128 * N;     \
    for (uint k = l; k < 128 * N + 16; k += 128)                     \
        tile[k] = in[first + k];                                     \
    barrier(CLK_LOCAL_MEM_FENCE);                                    \
    _Pragma("unroll") for (int j = 0; j < N; j++) {                  \
        float sum = 0;                                               \
        _Pragma("unroll") for (int k = 0; k < 16; k++)               \
            sum += (tile + l * N)[j + k] * (k + 1);                  \
        out[first + l * N + j] = sum;                                \
    }

// launch: 65536 1 1, 128 1 1
kernel void before(global const float *in, global float *out)
{
    FIR(1)
}

// launch: 16384 1 1, 128 1 1
// follows: register-reuse: 4 results
kernel void after(global const float *in, global float *out)
{
    FIR(4)
}
