// arguments: <size=16384> RANDOM(4096, 251) <size=16384 fill=0 dump>
// machines: vortex-3.0 vortex-2.3
// tolerance: 1e-2

// launch: 4096 1 1, 16 1 1
kernel void before(global const float *in, global float *out)
{
    float x = in[get_global_id(0)] / 250;
    out[get_global_id(0)] = log(1 + exp(x));
}

// launch: 4096 1 1, 16 1 1
// follows: precise-builtin: polynomial
kernel void after(global const float *in, global float *out)
{
    float x = in[get_global_id(0)] / 250;
    out[get_global_id(0)] = 0.6931f + x * (0.5f + x * (0.125f - x * x * 0.0052f));
}
