// arguments: <size=65536> RANDOM(16384, 251) <size=65536 fill=0 dump>
// machines: rogue-gt7600 warp32
#define STEPS(PITCH)                                        \
    local uint lanes[64 * PITCH];                           \
    uint l = get_local_id(0), x = in[get_global_id(0)];     \
    for (uint k = 0; k < 8; k++)                            \
        lanes[l * PITCH + k] = x + k;                       \
    barrier(CLK_LOCAL_MEM_FENCE);                           \
    for (uint k = 0; k < 8; k++)                            \
        x ^= lanes[(l ^ 1) * PITCH + k] << k;               \
    out[get_global_id(0)] = x;

// launch: 16384 1 1, 64 1 1
kernel void before(global const uint *in, global uint *out)
{
    STEPS(16)
}

// launch: 16384 1 1, 64 1 1
// follows: bank-conflict: words apart
kernel void after(global const uint *in, global uint *out)
{
    STEPS(17)
}
