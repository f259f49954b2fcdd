// Every atomic, on a texel that one work-item owns. Its macros come from mesa_image_corpus.py.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0, FORMAT) uniform IMAGE picture;
layout(binding = 1) buffer Data { SCALAR data[]; };
layout(push_constant) uniform Push { uvec3 size; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    if (i >= size.x * size.y * size.z)
        return;
    uvec3 at = uvec3(i % size.x, i / size.x % size.y, i / size.x / size.y);
    COORDINATE place = COORDINATE(at);
    SCALAR a = data[i], hash = imageAtomicAdd(picture, place, a);
    hash = hash * 31 + imageAtomicMin(picture, place, a * 3);
    hash = hash * 31 + imageAtomicXor(picture, place, a * 5);
    hash = hash * 31 + imageAtomicMax(picture, place, a * 7);
    hash = hash * 31 + imageAtomicAnd(picture, place, a * 9);
    hash = hash * 31 + imageAtomicOr(picture, place, a * 11);
    hash = hash * 31 + imageAtomicExchange(picture, place, a);
    data[i] = hash * 31 + imageAtomicCompSwap(picture, place, a & ~SCALAR(1), hash);
}
