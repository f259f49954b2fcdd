// arguments: <size=262144> RANDOM(65536, 251) <size=262144 fill=0 dump>
// missed: warp32
// tolerance: 1e-5
// machines: rogue-gt7600 warp32
#define LUMINANCE(F)                                                              \
    float4 p = vload4(get_global_id(0), in);                                      \
    out[get_global_id(0)] = p.x * F(0.299) + p.y * F(0.587) + p.z * F(0.114);

// launch: 16384 1 1, 256 1 1
kernel void before(global const float *in, global float *out)
{
#define AS_IS(x) x
    LUMINANCE(AS_IS)
}

// launch: 16384 1 1, 256 1 1
// follows: doubles: constants as
kernel void after(global const float *in, global float *out)
{
#define WITH_F(x) x##f
    LUMINANCE(WITH_F)
}
