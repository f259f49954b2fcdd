struct pair {
    float a, b;
};

kernel void test(global float *out, global struct pair *pairs, constant int *map, int width)
{
    local short tile[8][17];
    int x = get_global_id(0), y = get_global_id(1);
    float sum = out[width]; // uniform global load
    sum += out[x]; // affine global load 4 0 0
    sum += out[width - x]; // affine global load -4 0 0
    sum += out[y * width + x]; // affine global load 4 None 0
    sum += pairs[x].b; // affine global load 8 0 0
    sum += vload4(x, out).y; // affine global load 16 0 0
    sum += out[x / 2]; // scattered global load: id x 8
    sum += out[(uchar)x]; // scattered global load: id x 8
    int where = map[y]; // affine constant load 0 4 0
    tile[get_local_id(0)][get_local_id(1)] = sum; // affine local store 34 2 0
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = tile[3][width]; // uniform local load
    sum += out[3 * x + y * 5]; // affine global load 12 20 0
    out[where] = sum; // scattered global store: variable where 17, id y 8
}
