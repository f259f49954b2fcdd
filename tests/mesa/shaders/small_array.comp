// Sorts a private array.
// groups: 4
// storage: random uint32 1536
// storage: zero uint32 1536
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x, at = 6 * i;
    uint keys[6];
    for (uint k = 0; k < 6; k++) {
        uint key = inputs[at + k], place = k;
        for (; place > 0 && keys[place - 1] > key; place--)
            keys[place] = keys[place - 1];
        keys[place] = key;
    }
    for (uint k = 0; k < 6; k++)
        results[at + k] = keys[k];
}
