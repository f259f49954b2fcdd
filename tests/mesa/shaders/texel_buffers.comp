// Fetches, loads and stores through buffer views. Its macros come from mesa_image_corpus.py.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) uniform SAMPLER from;
layout(binding = 1, FORMAT) uniform IMAGE to;
layout(binding = 2) buffer Results { TEXEL results[]; };

void main()
{
    int i = int(gl_GlobalInvocationID.x);
    if (i >= imageSize(to))
        return;
    TEXEL texel = texelFetch(from, textureSize(from) - 1 - i);
    results[2 * i] = texel;
    results[2 * i + 1] = imageLoad(to, i);
    imageStore(to, i, texel);
}
