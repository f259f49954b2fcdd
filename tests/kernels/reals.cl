// 40 1 1  40 1 1  <size=1280 fill=0 dump>  <size=240 ushort fill=0 hex dump>  <size=8> 0.37
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void test(global double4 *out, global half *halves, double step)
{
    int id = get_global_id(0);
    double x = (id - 20) * step * id * id;
    vstore_half((float)x, 3 * id, halves);
    vstore_half_rtz((float)(1 / x), 3 * id + 1, halves);
    vstore_half_rtp((float)x * 1e-7f, 3 * id + 2, halves);
    out[id] = (double4)(sqrt(fabs(x)), vload_half(3 * id, halves), convert_int_sat_rte(x * 1e6),
                        fmod((float)x, 3.5f) + rint(x) + (long)(x * 1e9));
}
