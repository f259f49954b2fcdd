// arguments: <size=131072 range=2048:1:34815> <size=8192 fill=0 dump>
// machines: rogue-gt7600 warp32
#define WALKS(N)                                                   \
    for (uint first = 0; first < 4; first += N) {                  \
        uint at[N];                                                \
        for (uint j = 0; j < N; j++)                               \
            at[j] = (first + j) * 512 + get_global_id(0);          \
        for (uint k = in[0]; k < 2060; k++)                        \
            for (uint j = 0; j < N; j++)                           \
                at[j] = in[at[j]];                                 \
        for (uint j = 0; j < N; j++)                               \
            out[(first + j) * 512 + get_global_id(0)] = at[j];     \
    }

// launch: 512 1 1, 32 1 1
kernel void before(global const uint *in, global uint *out)
{
    WALKS(1)
}

// launch: 512 1 1, 32 1 1
// follows: memory-latency: 4 loads
kernel void after(global const uint *in, global uint *out)
{
    WALKS(4)
}
