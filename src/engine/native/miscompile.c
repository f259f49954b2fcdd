#include "engine/native/miscompile.h"

/* An EVEX prefix has four bytes, and the opcode follows. */
enum { EVEX = 0x62, MAP_0F3A = 3, IMPLIED_66 = 1, ZEROING = 0x80, VPTERNLOG = 0x25, LENGTH = 5 };

static bool is_merging_ternlog(const uint8_t inst[static LENGTH])
{
    bool is_ternlog = inst[0] == EVEX && (inst[1] & 7) == MAP_0F3A && (inst[2] & 3) == IMPLIED_66 &&
                      inst[4] == VPTERNLOG;
    bool has_mask = inst[3] & 7;
    return is_ternlog && has_mask && !(inst[3] & ZEROING);
}

bool may_be_miscompiled(const struct bytes *code)
{
    for (size_t at = 0; at + LENGTH <= code->size; at++)
        if (is_merging_ternlog((const uint8_t *)code->data + at))
            return true;
    return false;
}
