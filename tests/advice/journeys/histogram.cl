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

#define BYTES                                                           \
    for (uint i = get_global_id(0); i < COUNT; i += get_global_size(0)) \
        atomic_inc(&own[in[i]])

#define VECTORS                                                               \
    for (uint i = get_global_id(0); i < COUNT / 4; i += get_global_size(0)) { \
        uchar4 four = ((global const uchar4 *)in)[i];                         \
        for (int k = 0; k < 4; k++)                                           \
            atomic_inc(&own[four[k]]);                                        \
    }

// launch: 3072 1 1, 256 1 1
// machines: rogue-gt7600
// follows: global-atomics: in 12 groups that loop
kernel void bytes_12(ARGUMENTS) { GATHERED(BYTES) }

// launch: 3072 1 1, 256 1 1
// machines: rogue-gt7600
// follows: narrow-access: vectors of 4
kernel void vectors_12(ARGUMENTS) { GATHERED(VECTORS) }

// launch: 32768 1 1, 256 1 1
// machines: warp32
// follows: global-atomics: in 128 groups that loop
kernel void bytes_128(ARGUMENTS) { GATHERED(BYTES) }

// launch: 32768 1 1, 256 1 1
// machines: warp32
// follows: narrow-access: vectors of 4
kernel void vectors_128(ARGUMENTS) { GATHERED(VECTORS) }

// launch: 2048 1 1, 256 1 1
// machines: rogue-bxm-4-64
// follows: global-atomics: in 8 groups that loop
kernel void bytes_8(ARGUMENTS) { GATHERED(BYTES) }

// launch: 2048 1 1, 256 1 1
// machines: rogue-bxm-4-64
// follows: narrow-access: vectors of 4
kernel void vectors_8(ARGUMENTS) { GATHERED(VECTORS) }
