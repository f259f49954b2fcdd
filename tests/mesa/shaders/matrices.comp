// Products of matrices, all exact.
// groups: 4
// storage: eighths float32 1024
// storage: zero float32 5120
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { vec4 inputs[]; };
layout(binding = 1) buffer Results { vec4 results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x, at = 5 * i;
    mat4 m = mat4(inputs[i], inputs[i ^ 1], inputs[i ^ 2], inputs[i ^ 3]);
    vec4 v = inputs[i ^ 4];
    results[at++] = m * v;
    results[at++] = v * m;
    results[at++] = (m * transpose(m))[i % 4];
    results[at++] = outerProduct(v, m[0])[2];
    results[at++] = vec4(determinant(mat3(m)), determinant(mat2(m)), m[i % 4][i / 4 % 4], 0);
}
