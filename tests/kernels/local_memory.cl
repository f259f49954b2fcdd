// 200 1 1  100 1 1  <size=1600 range=1:1:400>  <size=800 fill=0 dump>  <size=400>
kernel void test(global const float *in, global float *out, local float *other)
{
    local float scan[100];
    int id = get_local_id(0), start = get_group_id(0) * 100;
    event_t copies = async_work_group_copy(scan, in + start, 100, 0);
    copies = async_work_group_strided_copy(other, in + start, 100, 3, copies);
    wait_group_events(1, &copies);
    for (int gap = 1; gap < 100; gap *= 2) {
        float before = id >= gap ? scan[id - gap] : other[99 - id];
        barrier(CLK_LOCAL_MEM_FENCE);
        scan[id] += before;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    copies = async_work_group_copy(out + start, scan, 100, 0);
    wait_group_events(1, &copies);
}
