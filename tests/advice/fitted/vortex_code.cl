// arguments: <size=4> 0 <size=256 fill=0 dump>
// machines: vortex-2.3 vortex-3.0
// options: --set code_cache_size=1K --set memory_latency=200
#define ROUNDS(unroll)                                 \
    uint x = get_global_id(0);                         \
    _Pragma(unroll) for (uint k = 0; k < 256; k++)     \
        x = (x ^ x >> 5) * 75 + 1;                     \
    out[get_global_id(0)] = x;

// launch: 64 1 1, 16 1 1
kernel void before(global const uint *in, global uint *out)
{
    ROUNDS("unroll")
}

// launch: 64 1 1, 16 1 1
// follows: instruction-cache: unroll less
kernel void after(global const uint *in, global uint *out)
{
    ROUNDS("unroll 16")
}
