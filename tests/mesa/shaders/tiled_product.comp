// The square of a 32 x 32 matrix, tile by tile.
// groups: 4 4
// storage: eighths float32 1024
// storage: zero float32 1024
#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer Inputs { float inputs[]; };
layout(binding = 1) buffer Results { float results[]; };
shared float left[8][8], right[8][8];

void main()
{
    uvec2 local = gl_LocalInvocationID.xy, id = gl_GlobalInvocationID.xy;
    float sum = 0;
    for (uint start = 0; start < 32; start += 8) {
        left[local.y][local.x] = inputs[id.y * 32 + start + local.x];
        right[local.y][local.x] = inputs[(start + local.y) * 32 + id.x];
        barrier();
        for (uint k = 0; k < 8; k++)
            sum += left[local.y][k] * right[k][local.x];
        barrier();
    }
    results[id.y * 32 + id.x] = sum;
}
