// Packing, of values that are far from a tie.
// groups: 4
// storage: random uint32 256
// storage: zero uint32 1280
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x, at = 5 * i;
    uvec4 bytes = uvec4(inputs[i]) >> uvec4(0, 8, 16, 24) & 255;
    vec4 v = vec4(bytes) + 0.25;
    results[at++] = packUnorm4x8(v / 255);
    results[at++] = packSnorm4x8((v - 128) / 127);
    results[at++] = packUnorm2x16(v.xy * 257 / 65535);
    results[at++] = packSnorm2x16((v.zw - 128) * 260 / 32767);
    results[at++] = packHalf2x16(v.xy - 128);
}
