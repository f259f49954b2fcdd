// arguments: <size=65536> RANDOM(16384, 251) <size=65536 fill=0 dump>
// tolerance: 1e-5

// launch: 16384 1 1, 128 1 1
kernel void before(global const float *in, global float *out)
{
    float own = in[get_global_id(0)], sum = 0;
    for (uint k = 0; k < get_local_size(0); k++)
        sum += fabs(own - in[get_group_id(0) * 128 + k]);
    out[get_global_id(0)] = sum;
}

// launch: 16384 1 1, 128 1 1
// follows: local-reuse: tile
kernel void after(global const float *in, global float *out)
{
    local float tile[128];
    float own = tile[get_local_id(0)] = in[get_global_id(0)], sum = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0; k < get_local_size(0); k++)
        sum += fabs(own - tile[k]);
    out[get_global_id(0)] = sum;
}
