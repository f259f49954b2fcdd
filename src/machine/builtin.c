/* The files in machines/, embedded. */
#include "machine/machine.h"

#pragma clang diagnostic ignored "-Wc23-extensions"

static const char ROGUE_GT7600[] = {
#embed "rogue-gt7600.ini" suffix(, 0)
};

static const char ROGUE_GX6250[] = {
#embed "rogue-gx6250.ini" suffix(, 0)
};

static const char ROGUE_GX6650[] = {
#embed "rogue-gx6650.ini" suffix(, 0)
};

static const char ROGUE_AXE_1_16M[] = {
#embed "rogue-axe-1-16m.ini" suffix(, 0)
};

static const char ROGUE_BXE_4_32[] = {
#embed "rogue-bxe-4-32.ini" suffix(, 0)
};

static const char ROGUE_BXM_4_64[] = {
#embed "rogue-bxm-4-64.ini" suffix(, 0)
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
    {"rogue-gt7600", ROGUE_GT7600},
    {"rogue-gx6250", ROGUE_GX6250},
    {"rogue-gx6650", ROGUE_GX6650},
    {"rogue-axe-1-16m", ROGUE_AXE_1_16M},
    {"rogue-bxe-4-32", ROGUE_BXE_4_32},
    {"rogue-bxm-4-64", ROGUE_BXM_4_64},
    {"warp32", WARP32},
    {"vortex-1.x", VORTEX_1_X_FILE},
    {"vortex-2.0", VORTEX_2_0_FILE},
    {"vortex-2.1", VORTEX_2_1_FILE},
    {"vortex-2.3", VORTEX_2_3_FILE},
    {"videocore6", VIDEOCORE6},
    {NULL, NULL},
};

const struct builtin_machine *machine_find_builtin(const char *name)
{
    for (const struct builtin_machine *builtin = builtin_machines; builtin->name; builtin++)
        if (same_text(builtin->name, name))
            return builtin;
    return NULL;
}
