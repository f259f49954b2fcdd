// Samples with gradients that choose a level. Its macros come from mesa_image_corpus.py.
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
    float stride = exp2(lookups[i].level) / textureSize(picture, 0).x;
    results[4 * i] = textureGrad(picture, at, vec2(stride, 0), vec2(0, stride));
}
