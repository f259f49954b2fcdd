// The sizes of images at four levels, and their counts of levels.
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) uniform sampler2D plane;
layout(binding = 1) uniform sampler1D line;
layout(binding = 2) uniform sampler2DArray stack;
layout(binding = 3) uniform sampler3D volume;
layout(binding = 4, rgba8) readonly uniform image2DArray stored;
layout(binding = 5) buffer Results { ivec4 results[]; };

void main()
{
    for (int level = 0, at = 0; level < 4; level++) {
        results[at++] = ivec4(textureSize(plane, level), 0, textureQueryLevels(plane));
        results[at++] = ivec4(textureSize(line, level), 0, 0, textureQueryLevels(line));
        results[at++] = ivec4(textureSize(stack, level), textureQueryLevels(stack));
        results[at++] = ivec4(textureSize(volume, level), textureQueryLevels(volume));
        results[at++] = ivec4(imageSize(stored), 0);
    }
}
