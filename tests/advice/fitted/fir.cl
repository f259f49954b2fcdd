// arguments: <size=262208> RANDOM(65552, 9) <size=262144 fill=0 dump>
#define FIR(N, T)                                                  \
    local T tile[128 + 16 / N];                                    \
    uint l = get_local_id(0), first = get_group_id(0) * 128;       \
    for (uint k = l; k < 128 + 16 / N; k += 128)                   \
        tile[k] = ((global const T *)in)[first + k];               \
    barrier(CLK_LOCAL_MEM_FENCE);                                  \
    union { T whole[16 / N + 1]; float part[16 + N]; } x;          \
    union { T whole; float part[N]; } sum = {0};                   \
    _Pragma("unroll") for (int k = 0; k <= 15 / N + (N > 1); k++)  \
        x.whole[k] = (tile + l)[k];                                \
    _Pragma("unroll") for (int j = 0; j < N; j++)                  \
        _Pragma("unroll") for (int k = 0; k < 16; k++)             \
            sum.part[j] += x.part[j + k] * (k + 1);                \
    ((global T *)out)[first + l] = sum.whole;

// launch: 65536 1 1, 128 1 1
kernel void before(global const float *in, global float *out) { FIR(1, float) }

// launch: 16384 1 1, 128 1 1
// follows: register-reuse: 4 results
kernel void after(global const float *in, global float *out) { FIR(4, float4) }
