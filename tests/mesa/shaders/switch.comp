// A divergent switch in a loop, with fall-through.
// groups: 4
// storage: random uint32 256
// storage: zero uint32 256
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    uint code = inputs[i], value = i;
    for (; code != 0; code >>= 3) {
        switch (code & 7) {
        case 0: value += 17; break;
        case 1: value *= 3;
        case 2: value ^= code; break;
        case 4:
        case 5: continue;
        default: value = ~value;
        }
        value++;
    }
    results[i] = value;
}
