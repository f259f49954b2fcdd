// arguments: <size=65536> RANDOM(16384, 251) <size=65536 fill=0 dump>
// machines: rogue-gt7600 warp32
// tolerance: 1e-4
#define DECAY(rate)                     \
    float x = in[get_global_id(0)];     \
    for (int k = 0; k < 8; k++)         \
        x = x * rate + k;               \
    out[get_global_id(0)] = x;

// launch: 16384 1 1, 256 1 1
kernel void before(global const float *in, global float *out)
{
    DECAY(0.9)
}

// launch: 16384 1 1, 256 1 1
// follows: doubles: 0.9f
kernel void after(global const float *in, global float *out)
{
    DECAY(0.9f)
}
