// arguments: <size=65536> RANDOM(16384, 251) <size=65536 fill=0 dump>
// missed: rogue-gt7600
// machines: rogue-gt7600 warp32
#define LOOKUP(WORDS)                                       \
    local uint table[WORDS];                                \
    uint l = get_local_id(0), x = in[get_global_id(0)];     \
    table[l] = x;                                           \
    barrier(CLK_LOCAL_MEM_FENCE);                           \
    out[get_global_id(0)] = table[(x + l) % 128];

// launch: 16384 1 1, 128 1 1
kernel void before(global const uint *in, global uint *out)
{
    LOOKUP(8000)
}

// launch: 16384 1 1, 128 1 1
// follows: occupancy: local memory
kernel void after(global const uint *in, global uint *out)
{
    LOOKUP(6144)
}
