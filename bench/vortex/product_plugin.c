/* Does what `mul` does, so that chain.c shows the cost of the call alone. */
#include <heddle_plugin.h>

static void product(struct heddle_warp *warp)
{
    for (unsigned lane = 0; lane < warp->lanes; lane++)
        warp->result[lane] = (uint32_t)warp->source[0][lane] * (uint32_t)warp->source[1][lane];
}

static const struct heddle_instruction INSTRUCTIONS[] = {
    {"product", HEDDLE_ENCODING(0x0b, 0, 3), "d,s,t", product, HEDDLE_UNIT_ALU, .latency = 2},
    {0},
};

const struct heddle_plugin heddle_plugin = {HEDDLE_PLUGIN_VERSION, .instructions = INSTRUCTIONS};
