#include "machine/generation.h"

const struct generation_facts generations[GENERATION_COUNT] = {
    [NOT_VORTEX] = {"none"},
    [VORTEX_1] = {"vortex-1.x", 0xff000000, 1024, 0, 0xffffffc0, 0xff000000},
    [VORTEX_2_0] = {"vortex-2.0", 0xff000000, 8192, 0xff000000, 0xff004000, 0xff004040},
    [VORTEX_2_1] = {"vortex-2.1", 0xff000000, 8192, 0xff000000, 0xff004000, 0xff004040},
    [VORTEX_2_3] = {"vortex-2.3", 0xffff0000, 8192, 0xffff0000, 0x40, 0x80, 0x88},
};
