// arguments: <size=262144> RANDOM(262144, 256) <size=1024 fill=0 dump>
#define ARGUMENTS global const uchar *in, global uint *counts
enum { COUNT = 262144 };

// launch: 262144 1 1, 256 1 1
kernel void naive(ARGUMENTS)
{
    atomic_inc(&counts[in[get_global_id(0)]]);
}

#define GATHERED(work)                 \
    local uint own[256];               \
    uint l = get_local_id(0);          \
    own[l] = 0;                        \
    barrier(CLK_LOCAL_MEM_FENCE);      \
    work;                              \
    barrier(CLK_LOCAL_MEM_FENCE);      \
    atomic_add(&counts[l], own[l]);

// launch: 3072 1 1, 256 1 1
// follows: global-atomics: groups that loop
kernel void looping(ARGUMENTS)
{
    GATHERED(for (uint i = get_global_id(0); i < COUNT; i += get_global_size(0))
                 atomic_inc(&own[in[i]]))
}

// launch: 3072 1 1, 256 1 1
kernel void b1(ARGUMENTS)
{
    GATHERED(for (uint i = get_global_id(0); i < COUNT / 4; i += get_global_size(0)) {
        uchar4 four = ((global const uchar4 *)in)[i];
        atomic_inc(&own[four.x]);
        atomic_inc(&own[four.y]);
        atomic_inc(&own[four.z]);
        atomic_inc(&own[four.w]);
    })
}
