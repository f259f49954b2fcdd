// arguments: <size=4> 16 <size=512 fill=0 dump>
#define LOGISTIC(N)                                                        \
    for (uint first = 0; first < 4; first += N) {                          \
        float x[N];                                                        \
        for (uint j = 0; j < N; j++)                                       \
            x[j] = (get_global_id(0) + first + j) / 512.0f;                \
        for (int k = in[0]; k; k--)                                        \
            _Pragma("unroll") for (int step = 0; step < 8 * N; step++)     \
                x[step % N] = 3.5f * x[step % N] * (1 - x[step % N]);      \
        for (uint j = 0; j < N; j++)                                       \
            out[(first + j) * 32 + get_global_id(0)] = x[j];               \
    }

// launch: 32 1 1, 32 1 1
kernel void before(global const float *in, global float *out)
{
    LOGISTIC(1)
}

// launch: 32 1 1, 32 1 1
// follows: dependency: interleave
kernel void after(global const float *in, global float *out)
{
    LOGISTIC(4)
}
