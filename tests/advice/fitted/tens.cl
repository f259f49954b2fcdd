// arguments: <size=65536> RANDOM(16384, 251) <size=65536 fill=0 dump>
#define CURVE                                          \
    float x = in[get_global_id(0)] / 256, sum = 0;     \
    for (int k = 1; k < 40; k++)                       \
        sum = sum * x + k;                             \
    out[get_global_id(0)] = sum;

// launch: 16000 1 1, 20 1 1
kernel void before(global const float *in, global float *out)
{
    CURVE
}

// launch: 16000 1 1, 32 1 1
// follows: partial-warps: multiple
kernel void after(global const float *in, global float *out)
{
    CURVE
}
