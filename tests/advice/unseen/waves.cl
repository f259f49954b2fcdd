// arguments: <size=65536> RANDOM(16384, 251) <size=65536 fill=0 dump>
// tolerance: 1e-3
#define WAVES(sin, cos)                                                       \
    float x = in[get_global_id(0)] / 16;                                      \
    out[get_global_id(0)] = 4 + sin(x) + sin(3 * x) / 4 + cos(5 * x) / 8;

// launch: 16384 1 1, 256 1 1
kernel void before(global const float *in, global float *out)
{
    WAVES(sin, cos)
}

// launch: 16384 1 1, 256 1 1
// follows: precise-builtin: native_sin
kernel void after(global const float *in, global float *out)
{
    WAVES(native_sin, native_cos)
}
