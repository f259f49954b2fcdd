// Transposes 48 x 32 words through a padded tile.
// groups: 3 2
// storage: random uint32 1536
// storage: zero uint32 1536
#version 450
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };
shared uint tile[16][17];

void main()
{
    uvec2 local = gl_LocalInvocationID.xy, corner = gl_WorkGroupID.xy * 16;
    tile[local.y][local.x] = inputs[(corner.y + local.y) * 48 + corner.x + local.x];
    barrier();
    results[(corner.x + local.y) * 32 + corner.y + local.x] = tile[local.x][local.y];
}
