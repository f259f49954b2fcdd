/* A translation whose blocks are being laid out. */
#pragma once

#include "target/vortex/isa/emitter.h"

/* Until all blocks are there, a successor is an index into the translation's instructions: the
 * block that starts with it or, with HAND_OVER, one that gives it to the core. */
enum { HAND_OVER = 1 << 16, NEXT_BLOCK = 1 << 17, BLOCK_AFTER_NEXT, ABSENT = 1 << 18 };

struct builder {
    struct rv_translation *translation;
    const struct code_source *source;
    struct emitter emitter;
    bool starts_block[TRANSLATION_LIMIT];
    uint32_t block_of[TRANSLATION_LIMIT], callees[TRANSLATION_LIMIT];
    uint32_t block_start;
};

static inline uint32_t find(const struct builder *b, uint32_t pc)
{
    for (uint32_t i = 0; i < b->translation->own_count; i++)
        if (b->translation->insts.at[i].pc == pc)
            return i;
    return ABSENT;
}

/* The successor that leaves the translation, for another at `pc`. */
static inline uint32_t exit_to(struct builder *b, uint32_t pc)
{
    struct rv_translation *t = b->translation;
    t->insts.at[t->insts.count] = (struct rv_inst){.op = RV_jal, .imm = pc};
    return HAND_OVER | t->insts.count++;
}

/* The successor that goes on at `pc`, in this translation or outside. */
static inline uint32_t successor_at(struct builder *b, uint32_t pc)
{
    uint32_t index = b->emitter.variant & VARIANT_STEP ? ABSENT : find(b, pc);
    return index != ABSENT ? index : exit_to(b, pc);
}

static inline void end_block(struct builder *b, struct lir_inst terminator, uint32_t first,
                             uint32_t second)
{
    struct lir_program *program = b->emitter.program;
    emit(&b->emitter, terminator);
    struct lir_block block = {
        b->block_start, program->insts.count - b->block_start, {first, second}};
    b->emitter.failed |= !ARRAY_PUSH(program->blocks, block);
    b->block_start = program->insts.count;
    b->emitter.guest = 0;
}

static inline void jump_to(struct builder *b, uint32_t successor)
{
    end_block(b, (struct lir_inst){LIR_jump}, successor, 0);
}

/* By whether any lane is in CONDITION. */
static inline void fork_to(struct builder *b, uint32_t if_any, uint32_t if_none)
{
    end_block(b, (struct lir_inst){LIR_branch, .operand = {CONDITION}}, if_any, if_none);
}

/* divergence.c. The second is for an instruction of which the first holds. */
bool keeps_divergence(const struct rv_inst *inst, unsigned variant);
void lay_out_divergence(struct builder *b, uint32_t index);
