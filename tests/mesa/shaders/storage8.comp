// Bytes, of which neighbours belong to other work-items.
// groups: 3
// needs: storage8
// storage: random int8 189
// storage: random uint8 189
// storage: random uint8 756
#version 450
#extension GL_EXT_shader_8bit_storage : require
layout(local_size_x = 63) in;
layout(binding = 0) readonly buffer Signed { int8_t inputs[]; };
layout(binding = 1) buffer Bytes { uint8_t bytes[]; };
layout(binding = 2) buffer Quads { u8vec4 quads[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    uvec4 quad = uvec4(quads[i]);
    quads[i] = u8vec4(quad.wzyx + uint(bytes[i]));
    if (i % 3 != 0)
        bytes[i] = uint8_t(uint(int(inputs[188 - i]) >> 2));
}
