// Comparisons and selections, of scalars and of vectors.
// groups: 4
// storage: eighths float32 1024
// storage: zero uint32 2304
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { vec4 inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x, at = 9 * i;
    vec4 v = floor(inputs[i] / 2);
    ivec4 n = ivec4(v);
    uvec4 u = uvec4(n);
    results[at++] = uint(v.x < v.y);
    results[at++] = uint(v.x >= v.z);
    results[at++] = uint(v.x == v.w);
    results[at++] = uint(n.x <= n.y);
    results[at++] = uint(u.x > u.y);
    results[at++] = uint(any(equal(n.xy, n.zw)));
    results[at++] = uint(all(lessThan(v.xy, v.zw)));
    results[at++] = uint(v.x > 0 ^^ u.y != 0);
    results[at++] = mix(u.xy, u.zw, greaterThan(n.xy, n.wz)).y;
}
