// arguments: <size=262144> RANDOM(65536, 251) <size=262144 fill=0 dump>
// missed: warp32

// launch: 32768 1 1, 256 1 1
kernel void before(global const uint *in, global uint *out)
{
    uint x = in[get_global_id(0)];
    atomic_max(&out[get_group_id(0) * 16 + x % 16], x);
}

// launch: 32768 1 1, 256 1 1
// follows: global-atomics: local memory first
kernel void after(global const uint *in, global uint *out)
{
    local uint most[16];
    uint x = in[get_global_id(0)], l = get_local_id(0);
    if (l < 16)
        most[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_max(&most[x % 16], x);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 16)
        atomic_max(&out[get_group_id(0) * 16 + l], most[l]);
}
