// Gathers each channel. Its macros come from mesa_image_corpus.py.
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
    results[4 * i] = textureGather(picture, at, 0);
    results[4 * i + 1] = textureGather(picture, at, 1);
    results[4 * i + 2] = textureGather(picture, at, 2);
    results[4 * i + 3] = textureGather(picture, at, 3);
}
