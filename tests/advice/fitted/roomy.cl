// arguments: <size=65536 range=0:1:16383> <size=65536 fill=0 dump>
// machines: rogue-gt7600 warp32
#define CHASE(BYTES)                         \
    local volatile uint room[BYTES / 4];     \
    uint at = get_global_id(0);              \
    room[get_local_id(0)] = at;              \
    for (int k = 0; k < 4; k++)              \
        at = (in[at] + 64) % 16384;          \
    out[get_global_id(0)] = at;

// launch: 16384 1 1, 64 1 1
kernel void before(global const uint *in, global uint *out)
{
    CHASE(28000)
}

// launch: 16384 1 1, 64 1 1
// follows: occupancy: local memory
kernel void after(global const uint *in, global uint *out)
{
    CHASE(24576)
}
