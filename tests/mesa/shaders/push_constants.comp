// Push constants, also with a dynamic index.
// groups: 4
// storage: eighths float32 256
// storage: zero float32 256
// push: 1.5 -7 10 20 30 40 50 60
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { float inputs[]; };
layout(binding = 1) buffer Results { float results[]; };
layout(push_constant) uniform Push { float scale; int offset; int steps[6]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    results[i] = inputs[i] * scale + float(offset + steps[i % 6]);
}
