// 6 4 6  3 2 2  <size=576 fill=0 dump>
kernel void test(global uint *out)
{
    uint hash = get_work_dim();
    for (uint axis = 0; axis < 3; axis++)
        hash = hash * 31 + get_global_id(axis) + 7 * get_local_id(axis) + 49 * get_group_id(axis) +
               343 * get_num_groups(axis) + 2401 * get_local_size(axis) + get_global_offset(axis);
    out[(get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) +
        get_global_id(0)] = hash;
}
