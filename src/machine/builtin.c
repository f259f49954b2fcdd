/* The files in machines/, embedded. */
#include "machine/machine.h"

#pragma clang diagnostic ignored "-Wc23-extensions"

static const char ROGUE_GT7600[] = {
#embed "rogue-gt7600.ini" suffix(, 0)
};

static const char WARP32[] = {
#embed "warp32.ini" suffix(, 0)
};

static const char VORTEX_1_X_FILE[] = {
#embed "vortex-1.x.ini" suffix(, 0)
};

static const char VORTEX_2_0_FILE[] = {
#embed "vortex-2.0.ini" suffix(, 0)
};

static const char VORTEX_2_1_FILE[] = {
#embed "vortex-2.1.ini" suffix(, 0)
};

static const char VORTEX_2_3_FILE[] = {
#embed "vortex-2.3.ini" suffix(, 0)
};

static const char VIDEOCORE6[] = {
#embed "videocore6.ini" suffix(, 0)
};

const struct builtin_machine builtin_machines[] = {
    {"rogue-gt7600", ROGUE_GT7600},  {"warp32", WARP32},
    {"vortex-1.x", VORTEX_1_X_FILE}, {"vortex-2.0", VORTEX_2_0_FILE},
    {"vortex-2.1", VORTEX_2_1_FILE}, {"vortex-2.3", VORTEX_2_3_FILE},
    {"videocore6", VIDEOCORE6},      {NULL, NULL},
};

const struct builtin_machine *machine_find_builtin(const char *name)
{
    for (const struct builtin_machine *builtin = builtin_machines; builtin->name; builtin++)
        if (same_text(builtin->name, name))
            return builtin;
    return NULL;
}
