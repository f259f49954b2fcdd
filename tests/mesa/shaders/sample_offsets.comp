// Samples and fetches with constant offsets. Its macros come from mesa_image_corpus.py.
#version 450
layout(local_size_x = 64) in;
struct Lookup { vec4 position; float level; };
layout(binding = 0) uniform SAMPLER picture;
layout(binding = 1) readonly buffer Lookups { Lookup lookups[]; };
layout(binding = 2) buffer Results { TEXEL results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    POSITION at = POSITION(lookups[i].position);
    float level = lookups[i].level;
    results[4 * i] = textureLodOffset(picture, at, level, ivec2(1, -2));
    results[4 * i + 1] = textureLodOffset(picture, at, level, ivec2(-8, 7));
    results[4 * i + 2] = texelFetchOffset(picture, ivec2(i % 16 + 3, i / 16), 1, ivec2(-3, 2));
}
