// C = A A^T for an n x n matrix, a tile at a time through local memory.
#define TILE 16

// Neighbouring lanes read down a column of `right`, whose words all lie in one bank.
kernel void gram_slow(global const float *a, global float *c, int n)
{
    local float left[TILE][TILE], right[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    float sum = 0;
    for (int t = 0; t < n; t += TILE) {
        left[y][x] = a[(get_group_id(1) * TILE + y) * n + t + x];
        right[y][x] = a[(get_group_id(0) * TILE + y) * n + t + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += left[y][k] * right[x][k];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[get_global_id(1) * n + get_global_id(0)] = sum;
}

// The same, but a spare word in each row spreads a column over the banks.
kernel void gram_fixed(global const float *a, global float *c, int n)
{
    local float left[TILE][TILE], right[TILE][TILE + 1];
    int x = get_local_id(0), y = get_local_id(1);
    float sum = 0;
    for (int t = 0; t < n; t += TILE) {
        left[y][x] = a[(get_group_id(1) * TILE + y) * n + t + x];
        right[y][x] = a[(get_group_id(0) * TILE + y) * n + t + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += left[y][k] * right[x][k];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[get_global_id(1) * n + get_global_id(0)] = sum;
}
