// arguments: <size=262144> RANDOM(65536, 251) <size=262144 fill=0 dump>
// missed: warp32
#define NEAREST(N)                                                                    \
    local float centres[64];                                                          \
    if (get_local_id(0) < 64)                                                         \
        centres[get_local_id(0)] = in[get_local_id(0)] + 0.25f;                       \
    barrier(CLK_LOCAL_MEM_FENCE);                                                     \
    float x[N], least[N];                                                             \
    for (uint j = 0; j < N; j++)                                                      \
        x[j] = least[j] = in[get_global_id(0) + j * get_global_size(0)];              \
    for (uint k = 0; k < 64; k++)                                                     \
        for (uint j = 0; j < N; j++)                                                  \
            least[j] = fmin(least[j], (x[j] - centres[k]) * (x[j] - centres[k]));     \
    for (uint j = 0; j < N; j++)                                                      \
        out[get_global_id(0) + j * get_global_size(0)] = least[j];

// launch: 65536 1 1, 256 1 1
kernel void before(global const float *in, global float *out)
{
    NEAREST(1)
}

// launch: 16384 1 1, 256 1 1
// follows: register-reuse: 4 results
kernel void after(global const float *in, global float *out)
{
    NEAREST(4)
}
