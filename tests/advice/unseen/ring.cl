// arguments: <size=65536 range=4096:1:20479> <size=65536 fill=0 dump>
// missed: rogue-bxm-4-64
#define RING(length)                                           \
    uint i = get_global_id(0);                                 \
    out[i] = in[(i + 5) % length] + in[(i + 77) % length];

// launch: 16384 1 1, 256 1 1
kernel void before(global const uint *in, global uint *out)
{
    RING(in[0])
}

// launch: 16384 1 1, 256 1 1
// follows: slow-operation: constant
kernel void after(global const uint *in, global uint *out)
{
    RING(4096)
}
