// arguments: <size=16384> RANDOM(4096, 251) <size=16384 fill=0 dump>
// machines: vortex-2.3 vortex-3.0
// tolerance: 1e-3
// missed: vortex-2.3
#define WAVES(sin)                                                  \
    float x = in[get_global_id(0)] / 80 - 1.57f;                    \
    out[get_global_id(0)] = 4 + sin(x) + sin(x / 2) + sin(x / 4);

/* Taylor's, for half a turn. */
float short_sin(float x)
{
    float square = x * x;
    return x * (1 + square * (-1 / 6.0f + square * (1 / 120.0f - square * (1 / 5040.0f))));
}

// launch: 4096 1 1, 16 1 1
kernel void before(global const float *in, global float *out)
{
    WAVES(sin)
}

// launch: 4096 1 1, 16 1 1
// follows: precise-builtin: polynomial
kernel void after(global const float *in, global float *out)
{
    WAVES(short_sin)
}
