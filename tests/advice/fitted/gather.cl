// arguments: <size=262144 range=40:1:65575> <size=1536 fill=0 dump>
#define GATHER(N)                                                \
    uint sum = 0, count = in[0];                                 \
    for (uint k = 0; k < count; k += N) {                        \
        uint part[N];                                            \
        _Pragma("unroll") for (int j = 0; j < N; j++)            \
            part[j] = in[(k + j) * 1536 + get_global_id(0)];     \
        _Pragma("unroll") for (int j = 0; j < N; j++)            \
            sum += part[j];                                      \
    }                                                            \
    out[get_global_id(0)] = sum;

// launch: 384 1 1, 32 1 1
kernel void before(global const uint *in, global uint *out)
{
    GATHER(1)
}

// launch: 384 1 1, 32 1 1
// follows: memory-latency: 4 loads
kernel void after(global const uint *in, global uint *out)
{
    GATHER(4)
}
