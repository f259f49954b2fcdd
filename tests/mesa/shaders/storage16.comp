// Integers and floats of 16 bits.
// groups: 3
// needs: storage16
// storage: random int16 189
// storage: random uint16 189
// storage: eighths float16 189
// storage: eighths float16 756
#version 450
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 63) in;
layout(binding = 0) readonly buffer Signed { int16_t inputs[]; };
layout(binding = 1) buffer Shorts { uint16_t shorts[]; };
layout(binding = 2) buffer Halves { float16_t halves[]; };
layout(binding = 3) buffer Quads { f16vec4 quads[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    shorts[i] = uint16_t(uint(int(inputs[188 - i]) >> 3) + uint(shorts[i]));
    vec4 quad = vec4(quads[i]);
    quads[i] = f16vec4(quad.wzyx + float(halves[i]));
    halves[i] = float16_t(quad.x * 3);
}
