// Gathers with constant, varying, and four separate offsets. Its macros come from
// mesa_image_corpus.py.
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
    const ivec2 OFFSETS[] = {{0, 1}, {-4, 2}, {7, -8}, {3, 3}};
    results[4 * i] = textureGatherOffset(picture, at, ivec2(-3, 5), 1);
    results[4 * i + 1] = textureGatherOffset(picture, at, ivec2(i % 16, i / 16) - 8, 2);
    results[4 * i + 2] = textureGatherOffsets(picture, at, OFFSETS);
}
