// Sums neighbouring texels, through shared memory.
#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, r32ui) readonly uniform uimage2D from;
layout(binding = 1, r32ui) writeonly uniform uimage2D to;
shared uint tile[10][10];

void main()
{
    ivec2 corner = ivec2(gl_WorkGroupID.xy) * 8, local = ivec2(gl_LocalInvocationID.xy);
    for (int k = int(gl_LocalInvocationIndex); k < 100; k += 64) {
        ivec2 at = clamp(corner + ivec2(k % 10, k / 10) - 1, ivec2(0), imageSize(from) - 1);
        tile[k / 10][k % 10] = imageLoad(from, at).x;
    }
    barrier();
    uint sum = 0;
    for (int k = 0; k < 9; k++)
        sum += tile[local.y + k / 3][local.x + k % 3];
    imageStore(to, corner + local, uvec4(sum));
}
