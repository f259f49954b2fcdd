kernel void sources(global int *out, int n, int pick)
{
    int table[8], id = get_global_id(0);
    for (int i = 0; i < n; i++) // uniform
        table[i & 7] = out[i];
    if (get_group_id(0) == get_local_size(0)) // uniform
        out[1] = 1;
    if (out[n] > 0) // uniform
        out[2] = 1;
    if (id < n) // divergent: id id 3
        out[3] = 1;
    if (out[id] > 0) // divergent: load 12, id id 3
        out[4] = 1;
    if (table[pick] > 0) // divergent: private-memory 14
        out[5] = 1;
    if (atomic_inc(out) > n) // divergent: atomic 16
        out[6] = 1;
}

kernel void control(global int *out, int n)
{
    int i = 0, x = 1;
    for (; i < get_local_id(0); i++) // divergent: id 23
        if (out[i] == n) // uniform
            out[7] = i;
    if (i > 4) // divergent: loop-exit i 23, id 23
        x = n;
    switch (x) { // divergent: choice x 26, loop-exit i 23, id 23
    case 1: out[1] = 4; break;
    case 7: out[12] = 5;
    }
}

kernel void merged(global int *out, int n)
{
    int id = get_global_id(0);
    if (n == 0) // uniform
        return;
    if (id >= n) // divergent: id id 36
        return;
    for (int k = 1; k < n; k++) // uniform
        out[id * n + k] += out[n * n + id * n + k - 1] * out[id * n + k - 1];
}

kernel void affine(global uint *out, uint n)
{
    uint id = get_global_id(0);
    for (uint k = id * 3; k != id * 3 + n; k++) // uniform
        out[k] += k;
    if (id + n < id + 7) // divergent: id id 47
        out[0] = 1;
}

kernel void waves(global int *out, int n)
{
    int v = out[get_global_id(0)];
    if (sub_group_any(v > n)) // uniform
        out[0] = 1;
    if (sub_group_ballot(v).x == get_sub_group_id() + get_sub_group_size()) // uniform
        out[1] = 1;
    if (sub_group_broadcast(v, 3) > sub_group_shuffle(v, n)) // uniform
        out[2] = 1;
    if (sub_group_reduce_add(v) > sub_group_shuffle(n, v)) // uniform
        out[3] = 1;
    if (sub_group_scan_inclusive_add(n) > 5) // divergent: id 65
        out[4] = 1;
    if (sub_group_shuffle_xor(v, 1) > n) // divergent: variable v 56, id 56
        out[5] = 1;
    if (get_sub_group_local_id() > n) // divergent: id 69
        out[6] = 1;
}
