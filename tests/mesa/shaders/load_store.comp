// Loads every texel, and stores it mirrored. Its macros come from mesa_image_corpus.py.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0, FORMAT) readonly uniform IMAGE from;
layout(binding = 1, FORMAT) writeonly uniform IMAGE to;
layout(binding = 2) buffer Results { TEXEL results[]; };
layout(push_constant) uniform Push { uvec3 size; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    if (i >= size.x * size.y * size.z)
        return;
    uvec3 at = uvec3(i % size.x, i / size.x % size.y, i / size.x / size.y);
    TEXEL texel = imageLoad(from, COORDINATE(at));
    results[i] = texel;
    imageStore(to, COORDINATE(size - 1 - at), texel);
}
