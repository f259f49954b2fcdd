// Fetches every texel of a level. Its macros come from mesa_image_corpus.py.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) uniform SAMPLER picture;
layout(binding = 1) buffer Results { TEXEL results[]; };
layout(push_constant) uniform Push { uvec3 size; int level; uint start; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    if (i >= size.x * size.y * size.z)
        return;
    uvec3 at = uvec3(i % size.x, i / size.x % size.y, i / size.x / size.y);
    results[start + i] = texelFetch(picture, COORDINATE(at), level);
}
