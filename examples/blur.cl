// Three ways to blur a square picture, with the weights 1 2 1 in each direction.

uchar4 pixel_beside(global const uchar4 *in, int dx, int dy)
{
    int side = get_global_size(0);
    int x = clamp((int)get_global_id(0) + dx, 0, side - 1);
    int y = clamp((int)get_global_id(1) + dy, 0, side - 1);
    return in[y * side + x];
}

#define WEIGHT(dx, dy) ((2 - dx * dx) * (2 - dy * dy) / 16.0f)
#define HERE (get_global_id(1) * get_global_size(0) + get_global_id(0))

kernel void blur_buffer(global const uchar4 *in, global uchar4 *out)
{
    float4 sum = 0.5f;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            sum += WEIGHT(dx, dy) * convert_float4(pixel_beside(in, dx, dy));
    out[HERE] = convert_uchar4(sum);
}

// The texture unit clamps, converts and blends: a read at a corner is the mean of four pixels.
kernel void blur_image(read_only image2d_t in, write_only image2d_t out)
{
    const sampler_t blend = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0;
    for (int corner = 0; corner < 4; corner++)
        sum += read_imagef(in, blend, convert_float2(at + (int2)(corner % 2, corner / 2)));
    write_imagef(out, at, sum / 4);
}

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void blur_half(global const uchar4 *in, global uchar4 *out)
{
    half4 sum = 0.5h;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            sum += (half)WEIGHT(dx, dy) * convert_half4(pixel_beside(in, dx, dy));
    out[HERE] = convert_uchar4(sum);
}
#endif
