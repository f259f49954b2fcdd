/* Programs in memory. A request gives only the address of the first instruction, so one is taken to
 * go on to the first end, or jump, that no branch before it leads beyond. */
#include "base/digest.h"
#include "target/vc4/core/state.h"
#include "target/vc4/syntax/syntax.h"

#include <inttypes.h>
#include <stdio.h>

bool vc4_fetch(const void *vc4, uint32_t pc, union vc4_inst *inst)
{
    const uint8_t *host = pc % VC4_INST_SIZE ? NULL : vc4_reach(vc4, pc, sizeof *inst);
    return host && memcpy(inst, host, sizeof *inst);
}

/* A call comes back, and a table of jumps follows a relative branch through a register. */
static bool goes_on_after(union vc4_inst branch)
{
    return branch.cond_br != BRANCH_ALWAYS || (branch.reg && branch.rel) ||
           branch.waddr_add != WRITE_NOTHING || branch.waddr_mul != WRITE_NOTHING;
}

static void walk(const struct vc4 *vc4, uint32_t entry, struct bytes *words)
{
    union vc4_inst inst;
    uint32_t furthest = entry, last = 0;
    for (uint32_t pc = entry; vc4_fetch(vc4, pc, &inst) && inst.word; pc += VC4_INST_SIZE) {
        bytes_append(words, &inst, sizeof inst);
        if (inst.sig == SIGNAL_branch && !inst.reg && inst.rel)
            furthest = MAX(furthest, vc4_branch_target(inst, pc));
        if (inst.sig == SIGNAL_thrend)
            last = pc + VC4_END_SLOTS * VC4_INST_SIZE;
        else if (inst.sig == SIGNAL_branch && !goes_on_after(inst))
            last = pc + VC4_BRANCH_SLOTS * VC4_INST_SIZE;
        if (pc == last && pc >= furthest)
            return;
    }
}

bool vc4_identify(const struct gpu *gpu, uint32_t address, struct vc4_program *program)
{
    struct bytes words = {0};
    walk(vc4_of(gpu), address, &words);
    *program = (struct vc4_program){address, (uint32_t)(words.size / VC4_INST_SIZE),
                                    digest_of(words.data, words.size).low};
    snprintf(program->name, sizeof program->name, "qpu@%012" PRIx64, program->digest >> 16);
    bool is_whole = !words.failed;
    bytes_free(&words);
    return is_whole;
}

void vc4_list(const struct gpu *gpu, uint32_t address, uint32_t length, struct bytes *out)
{
    union vc4_inst inst;
    for (uint32_t i = 0; i < length && vc4_fetch(gpu, address + i * VC4_INST_SIZE, &inst); i++) {
        vc4_describe(inst, out);
        bytes_append_text(out, "\n");
    }
}
