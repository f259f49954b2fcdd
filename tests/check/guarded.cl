// Correct kernels in which every barrier and every test of a bound is needed. All take n numbers and
// give n, in groups of GROUP, a power of two, over a grid that is larger than n.
#define IN_BOUNDS(test) (test)

kernel void reverse(global const int *in, global int *out, int n)
{
    local int staged[GROUP];
    int i = get_global_id(0), own = get_local_id(0);
    staged[own] = IN_BOUNDS(i < n) ? in[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (IN_BOUNDS(i < n))
        out[i] = staged[GROUP - 1 - own];
}

kernel void reduce(global const int *in, global int *out, int n)
{
    local int part[GROUP];
    int i = get_global_id(0), own = get_local_id(0);
    part[own] = IN_BOUNDS(i < n) ? in[i] : 0;
    for (int step = GROUP / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < step)
            part[own] += part[own + step];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (IN_BOUNDS(i < n))
        out[i] = part[0];
}

kernel void scan(global const int *in, global int *out, int n)
{
    local int sums[GROUP];
    int i = get_global_id(0), own = get_local_id(0);
    sums[own] = IN_BOUNDS(i < n) ? in[i] : 0;
    for (int step = 1; step < GROUP; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int before = IN_BOUNDS(own >= step) ? sums[own - step] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[own] += before;
    }
    if (IN_BOUNDS(i < n))
        out[i] = sums[own];
}

kernel void histogram(global const int *in, global int *out, int n)
{
    local int bins[3];
    int i = get_global_id(0), own = get_local_id(0);
    if (IN_BOUNDS(own < 3))
        bins[own] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&bins[IN_BOUNDS(i < n) ? in[i] % 3 : 0]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (IN_BOUNDS(i < n))
        out[i] = bins[own % 3];
}

kernel void smooth_twice(global const int *in, global int *out, int n)
{
    int i = get_global_id(0), window[3];
    for (int k = 0; k < 4; k++)
        if (IN_BOUNDS(k < 3))
            window[k] = IN_BOUNDS(i + k > 0) && IN_BOUNDS(i + k <= n) ? in[i + k - 1] : 0;
    if (IN_BOUNDS(i < n))
        out[i] = window[0] + window[1] + window[2];
    barrier(CLK_GLOBAL_MEM_FENCE);
    int other = IN_BOUNDS((i ^ 1) < n) ? out[i ^ 1] : 0;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (IN_BOUNDS(i < n))
        out[i] += other;
}
