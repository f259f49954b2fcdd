// Structures with vectors of every length, and padding that must not be written.
// groups: 2
// storage: random uint32 2048
#version 450
layout(local_size_x = 64) in;
struct Item { uvec3 three; uint one; uvec2 two; uvec4 four; uvec3 last; };
layout(binding = 0) buffer Items { Item items[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    Item item = items[i];
    items[i] = Item(item.four.wzy, item.two.y, item.last.xz, uvec4(item.three, item.one),
                    item.three);
    items[i].four.yw += i;
}
