// arguments: <size=65536> RANDOM(16384, 8) <size=65536> RANDOM(16384, 8) <size=65536 fill=0 dump>
// arguments: <size=4> 128
#define ARGUMENTS global const float *a, global const float *b, global float *c, int n
#define UNROLL _Pragma("unroll")

// launch: 128 128 1, 16 16 1
kernel void naive(ARGUMENTS)
{
    int row = get_global_id(0), column = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

// launch: 128 128 1, 16 16 1
// follows: uncoalesced: swap the roles of x and y
kernel void swapped(ARGUMENTS)
{
    int row = get_global_id(1), column = get_global_id(0);
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

// A work-item has H x W results, in a group of Y x X, and the tiles are K deep.
#define TILED(Y, X, H, W, K)                                                          \
    local float left[Y * H][K], right[K][X * W];                                      \
    int x = get_local_id(0), y = get_local_id(1), l = y * X + x;                      \
    int top = get_group_id(1) * Y * H, first = get_group_id(0) * X * W;               \
    float sum[H][W] = {{0}};                                                          \
    for (int t = 0; t < n; t += K) {                                                  \
        UNROLL for (uint j = 0, i = l; j < H * K / X; j++, i += X * Y)                \
            left[i / K][i % K] = a[(top + i / K) * n + t + i % K];                    \
        UNROLL for (uint j = 0, i = l; j < W * K / Y; j++, i += X * Y)                \
            right[i / (X * W)][i % (X * W)] = b[(t + i / (X * W)) * n + first + i % (X * W)]; \
        barrier(CLK_LOCAL_MEM_FENCE);                                                 \
        UNROLL for (int k = 0; k < K; k++)                                            \
            UNROLL for (int h = 0; h < H; h++)                                        \
                UNROLL for (int w = 0; w < W; w++)                                    \
                    sum[h][w] += left[y + h * Y][k] * right[k][x + w * X];            \
        barrier(CLK_LOCAL_MEM_FENCE);                                                 \
    }                                                                                 \
    UNROLL for (int h = 0; h < H; h++)                                                \
        UNROLL for (int w = 0; w < W; w++)                                            \
            c[(top + y + h * Y) * n + first + x + w * X] = sum[h][w];

// launch: 128 128 1, 16 16 1
// follows: local-reuse: copy a tile
kernel void tiled(ARGUMENTS) { TILED(16, 16, 1, 1, 16) }

// launch: 64 64 1, 16 16 1
// follows: register-reuse: 4 results
kernel void blocked(ARGUMENTS) { TILED(16, 16, 2, 2, 16) }

// launch: 64 32 1, 16 8 1
kernel void larger(ARGUMENTS) { TILED(8, 16, 4, 2, 16) }

// launch: 128 64 1, 16 8 1
kernel void smaller(ARGUMENTS) { TILED(8, 16, 2, 1, 16) }
