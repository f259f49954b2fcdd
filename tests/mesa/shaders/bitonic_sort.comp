// Sorts each group's words.
// groups: 4
// storage: random uint32 256
// storage: zero uint32 256
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };
shared uint keys[64];

void main()
{
    uint i = gl_GlobalInvocationID.x;
    uint local = gl_LocalInvocationIndex;
    uint key = inputs[i];
    for (uint run = 2; run <= 64; run *= 2) {
        for (uint stride = run / 2; stride > 0; stride /= 2) {
            keys[local] = key;
            barrier();
            uint other = keys[local ^ stride];
            bool lower = ((local & run) == 0) == ((local & stride) == 0);
            key = lower ? min(key, other) : max(key, other);
            barrier();
        }
    }
    results[i] = key;
}
