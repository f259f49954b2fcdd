// A filter of 5 x 5 over 256 x 128 points, whose input has a border.
// arguments: <size=143616> RANDOM(35904, 8) <size=131072 fill=0 dump>
#define ARGUMENTS global const float *in, global float *out
#define UNROLL _Pragma("unroll")
enum { WIDTH = 256, PITCH = 272 };

#define DIRECT(x, y)                                                   \
    float sum = 0;                                                     \
    for (int j = 0; j < 5; j++)                                        \
        for (int i = 0; i < 5; i++)                                    \
            sum += in[(y + j) * PITCH + x + i] * (j * 5 + i + 1);      \
    out[y * WIDTH + x] = sum;

// launch: 128 256 1, 16 16 1
kernel void naive(ARGUMENTS) { DIRECT(get_global_id(1), get_global_id(0)) }

// launch: 256 128 1, 16 16 1
// follows: uncoalesced: swap the roles of x and y
kernel void swapped(ARGUMENTS) { DIRECT(get_global_id(0), get_global_id(1)) }

// A work-item has a column of H results, in a group of Y x X.
#define TILED(Y, X, H)                                                          \
    local float tile[Y * H + 4][X + 4];                                         \
    uint x = get_local_id(0), y = get_local_id(1);                              \
    uint top = get_group_id(1) * Y * H, first = get_group_id(0) * X;            \
    for (uint i = y * X + x; i < (Y * H + 4) * (X + 4); i += X * Y)             \
        tile[0][i] = in[(top + i / (X + 4)) * PITCH + first + i % (X + 4)];     \
    barrier(CLK_LOCAL_MEM_FENCE);                                               \
    float sum[H] = {0};                                                         \
    UNROLL for (int h = 0; h < H; h++)                                          \
        UNROLL for (int j = 0; j < 5; j++)                                      \
            UNROLL for (int i = 0; i < 5; i++)                                  \
                sum[h] += (&tile[y * H][x])[(h + j) * (X + 4) + i] * (j * 5 + i + 1); \
    UNROLL for (int h = 0; h < H; h++)                                          \
        out[(top + y * H + h) * WIDTH + first + x] = sum[h];

// launch: 256 128 1, 16 16 1
// follows: local-reuse: copy a tile
kernel void tiled(ARGUMENTS) { TILED(16, 16, 1) }

// launch: 256 32 1, 16 8 1
// follows: register-reuse: 4 results
kernel void blocked(ARGUMENTS) { TILED(8, 16, 4) }

// launch: 256 16 1, 32 4 1
// machines: rogue-gt7600 warp32
kernel void larger(ARGUMENTS) { TILED(4, 32, 8) }

// launch: 256 32 1, 32 4 1
kernel void wider(ARGUMENTS) { TILED(4, 32, 4) }
