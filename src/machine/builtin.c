/* The files in machines/, embedded. */
#include "machine/machine.h"

#pragma clang diagnostic ignored "-Wc23-extensions"

/* clang-format off */
const struct builtin_machine builtin_machines[] = {
    {"rogue-gt7600", (const char[]){
#embed "rogue-gt7600.ini" suffix(, 0)
    }},
    {"rogue-gx6250", (const char[]){
#embed "rogue-gx6250.ini" suffix(, 0)
    }},
    {"rogue-gx6650", (const char[]){
#embed "rogue-gx6650.ini" suffix(, 0)
    }},
    {"rogue-axe-1-16m", (const char[]){
#embed "rogue-axe-1-16m.ini" suffix(, 0)
    }},
    {"rogue-bxe-4-32", (const char[]){
#embed "rogue-bxe-4-32.ini" suffix(, 0)
    }},
    {"rogue-bxm-4-64", (const char[]){
#embed "rogue-bxm-4-64.ini" suffix(, 0)
    }},
    {"rogue-bxs-4-64", (const char[]){
#embed "rogue-bxs-4-64.ini" suffix(, 0)
    }},
    {"rogue-bxe-2-32", (const char[]){
#embed "rogue-bxe-2-32.ini" suffix(, 0)
    }},
    {"rogue-g6110", (const char[]){
#embed "rogue-g6110.ini" suffix(, 0)
    }},
    {"rogue-ge7800", (const char[]){
#embed "rogue-ge7800.ini" suffix(, 0)
    }},
    {"rogue-ge8300", (const char[]){
#embed "rogue-ge8300.ini" suffix(, 0)
    }},
    {"warp32", (const char[]){
#embed "warp32.ini" suffix(, 0)
    }},
    {"vortex-1.x", (const char[]){
#embed "vortex-1.x.ini" suffix(, 0)
    }},
    {"vortex-2.0", (const char[]){
#embed "vortex-2.0.ini" suffix(, 0)
    }},
    {"vortex-2.1", (const char[]){
#embed "vortex-2.1.ini" suffix(, 0)
    }},
    {"vortex-2.3", (const char[]){
#embed "vortex-2.3.ini" suffix(, 0)
    }},
    {"vortex-3.0", (const char[]){
#embed "vortex-3.0.ini" suffix(, 0)
    }},
    {"videocore4", (const char[]){
#embed "videocore4.ini" suffix(, 0)
    }},
    {"videocore6", (const char[]){
#embed "videocore6.ini" suffix(, 0)
    }},
    {"videocore7", (const char[]){
#embed "videocore7.ini" suffix(, 0)
    }},
    {NULL, NULL},
};
/* clang-format on */

const struct builtin_machine *machine_find_builtin(const char *name)
{
    for (const struct builtin_machine *builtin = builtin_machines; builtin->name; builtin++)
        if (same_text(builtin->name, name))
            return builtin;
    return NULL;
}
