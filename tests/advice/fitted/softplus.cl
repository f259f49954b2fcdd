// arguments: <size=65536> RANDOM(16384, 251) <size=65536 fill=0 dump>
// tolerance: 1e-4
#define SOFTPLUS(exp, log)                    \
    float x = in[get_global_id(0)] / 128;     \
    for (int k = 0; k < 4; k++)               \
        x = log(1 + exp(x - 1));              \
    out[get_global_id(0)] = x;

// launch: 16384 1 1, 256 1 1
kernel void before(global const float *in, global float *out)
{
    SOFTPLUS(exp, log)
}

// launch: 16384 1 1, 256 1 1
// follows: precise-builtin: native_exp and native_log
kernel void after(global const float *in, global float *out)
{
    SOFTPLUS(native_exp, native_log)
}
