// 512 1 1  128 1 1  <size=48 fill=5 dump>  <size=8 fill=0 dump>
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
kernel void test(global int *out, global long *wide)
{
    local uint count, highest;
    int id = get_global_id(0), seen;
    if (get_local_id(0) == 0)
        count = highest = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_max(&highest, atomic_inc(&count));
    barrier(CLK_LOCAL_MEM_FENCE);

    atomic_add(&out[0], highest);
    atomic_sub(&out[1], id);
    atomic_dec(&out[2]);
    atomic_min(&out[3], 100 - id);
    atomic_max((global uint *)&out[4], -id);
    atomic_and(&out[5], ~(id & 4));
    atomic_or(&out[6], id << 8);
    atomic_xor(&out[7], id * id * id);
    atomic_xchg(&out[8], 42);
    do
        seen = atomic_add(&out[9], 0);
    while (atomic_cmpxchg(&out[9], seen, seen + id % 3) != seen);
    atom_add(wide, (long)id << 30);
}
