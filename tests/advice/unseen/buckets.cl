// arguments: <size=262144> RANDOM(65536, 251) <size=256 fill=0 dump>
#define BUCKETS(sums)                                                       \
    for (uint k = get_global_id(0); k < 65536; k += get_global_size(0))     \
        atomic_add(&sums[in[k] % 64], k);

// launch: 8192 1 1, 256 1 1
kernel void before(global const uint *in, global uint *out)
{
    BUCKETS(out)
}

// launch: 8192 1 1, 256 1 1
// follows: global-atomics: local memory first
kernel void after(global const uint *in, global uint *out)
{
    local uint own[64];
    uint l = get_local_id(0);
    if (l < 64)
        own[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    BUCKETS(own)
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 64)
        atomic_add(&out[l], own[l]);
}
