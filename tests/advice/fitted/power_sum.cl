// arguments: <size=4> 20 <size=128 fill=0 dump>
// tolerance: 1e-4
#define POWERS(N)                                                               \
    float x = 1 + get_global_id(0) * 1e-6f, product[N];                         \
    for (int j = 0; j < N; j++)                                                 \
        product[j] = 1;                                                         \
    for (int k = in[0]; k; k--)                                                 \
        _Pragma("unroll") for (int j = 0; j < 32; j++) product[j % N] *= x;     \
    for (int j = 1; j < N; j++)                                                 \
        product[0] *= product[j];                                               \
    out[get_global_id(0)] = product[0];

// launch: 32 1 1, 32 1 1
kernel void before(global const float *in, global float *out)
{
    POWERS(1)
}

// launch: 32 1 1, 32 1 1
// follows: dependency: interleave
kernel void after(global const float *in, global float *out)
{
    POWERS(4)
}
