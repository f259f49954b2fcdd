// Functions of vectors.
// groups: 4
// storage: random float32 1024
// storage: zero float32 4096 1e-5
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { vec4 inputs[]; };
layout(binding = 1) buffer Results { vec4 results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x, at = 4 * i;
    vec3 a = inputs[i].xyz, b = inputs[i ^ 1].wzy, n = normalize(abs(a) + 0.5);
    results[at++] = vec4(cross(a, b), dot(a, b));
    results[at++] = vec4(n, length(a));
    results[at++] = vec4(reflect(b, n), distance(a, b));
    results[at++] = smoothstep(-2, 3, inputs[i]);
}
