/* The control flow of a translation. Its list of points is also the list of blocks still to emit.
 */
#include "target/v3d/isa/emit.h"

#include <stdio.h>

/* In guest instructions. Blocks that are found after a translation is full become exits. */
enum { BLOCK_LIMIT = 256, TRANSLATION_LIMIT = 1024 };

struct builder {
    struct qpu_emitter emitter;
    struct qpu_translation *translation;
    const struct qpu_source *source;
    uint32_t first_inst; /* of the block */
};

static uint32_t block_for(struct builder *b, struct qpu_point point)
{
    uint32_t count = b->translation->points.count;
    for (uint32_t i = b->source->is_stepwise; i < count; i++)
        if (qpu_same_point(&b->translation->points.at[i], &point))
            return i;
    b->emitter.failed |= !ARRAY_PUSH(b->translation->points, point);
    return count;
}

static void end_block(struct builder *b, enum lir_op op, lir_reg mask, uint32_t first,
                      uint32_t second)
{
    struct lir_program *program = b->emitter.program;
    b->emitter.failed |=
        !ARRAY_PUSH(program->insts, (struct lir_inst){(uint16_t)op, .operand = {mask}}) ||
        !ARRAY_PUSH(program->blocks, (struct lir_block){b->first_inst,
                                                        program->insts.count - b->first_inst,
                                                        {first, second}});
    b->first_inst = program->insts.count;
}

static void end_with_branch(struct builder *b, struct qpu_point at)
{
    struct qpu_point passed = qpu_past_branch(at, false);
    uint32_t target = block_for(b, qpu_past_branch(at, true));
    if (at.decision == TAKEN_ALWAYS)
        end_block(b, LIR_jump, 0, target, 0);
    else if (at.decision == TAKEN_IF_ANY)
        end_block(b, LIR_branch, REG_VOTES, target, block_for(b, passed));
    else
        end_block(b, LIR_branch, REG_VOTES, block_for(b, passed), target);
}

static void end_with_switch(struct builder *b, struct qpu_point at)
{
    at = qpu_past_switch(at);
    uint32_t next = block_for(b, at);
    at.is_yielding = true;
    if (at.stage == HAS_ENDED)
        end_block(b, LIR_jump, 0, next, 0);
    else
        end_block(b, LIR_branch, REG_YIELDS, block_for(b, at), next);
}

static void add_inst(struct builder *b, struct qpu_point *at, const struct qpu_inst *inst)
{
    if (inst->kind == QPU_ALU)
        qpu_emit_alu(&b->emitter, inst);
    else if (at->branch_in)
        qpu_emit_nothing(&b->emitter);
    else
        qpu_emit_branch(&b->emitter, &inst->branch);
    qpu_point_step(at, inst);
}

/* Returns the instruction, which is the emitter's guest from now on. */
static struct qpu_inst add_guest(struct builder *b, uint32_t pc, uint64_t word)
{
    struct qpu_guest guest = {pc, word, qpu_decode(b->source->version, word)};
    b->emitter.failed |= !ARRAY_PUSH(b->translation->guests, guest) ||
                         !ARRAY_PUSH(b->emitter.program->guests, (struct lir_guest){0});
    b->emitter.guest++;
    return guest.inst;
}

static void add_code(struct builder *b, struct qpu_point at)
{
    const struct qpu_source *source = b->source;
    uint32_t count = 0, done = b->emitter.guest;
    bool is_outside =
        at.stage == HAS_ENDED || done >= (source->is_stepwise ? 1 : TRANSLATION_LIMIT);
    for (uint64_t word; !is_outside && !qpu_point_is_due(&at) && count < BLOCK_LIMIT &&
                        source->fetch(source->context, at.pc, &word);
         count++) {
        struct qpu_inst inst = add_guest(b, at.pc, word);
        if (inst.kind == QPU_INVALID || qpu_graphics_part(&inst)) {
            qpu_emit_rejection(&b->emitter);
            end_block(b, LIR_exit, 0, 0, 0);
            return;
        }
        add_inst(b, &at, &inst);
    }
    if (at.branch_in == QPU_DUE)
        end_with_branch(b, at);
    else if (at.switch_in == QPU_DUE)
        end_with_switch(b, at);
    else if (count)
        end_block(b, LIR_jump, 0, block_for(b, at), 0);
    else
        end_block(b, LIR_exit, 0, 0, 0);
}

bool qpu_translate(struct qpu_translation *translation, const struct qpu_source *source,
                   struct qpu_point entry)
{
    *translation = (struct qpu_translation){0};
    struct lir_program *program = &translation->program;
    struct builder b = {{program}, translation, source};
    if (!qpu_add_registers(program) || !ARRAY_PUSH(program->guests, (struct lir_guest){0}) ||
        !ARRAY_PUSH(program->strings, '\0') || !ARRAY_PUSH(translation->points, entry))
        return false;
    for (uint32_t i = 0; i < translation->points.count && !b.emitter.failed; i++) {
        struct qpu_point at = translation->points.at[i];
        if (at.is_yielding) {
            at.is_yielding = false;
            end_block(&b, LIR_barrier, 0, block_for(&b, at), 0);
        } else {
            add_code(&b, at);
        }
    }
    return !b.emitter.failed;
}

void qpu_translation_free(struct qpu_translation *translation)
{
    lir_free(&translation->program);
    ARRAY_FREE(translation->guests);
    ARRAY_FREE(translation->points);
}

const struct qpu_point *qpu_point_at(const struct qpu_translation *translation, uint32_t inst)
{
    return &translation->points.at[lir_block_of(&translation->program, inst)];
}

bool qpu_name_register(lir_reg reg, char name[16])
{
    unsigned place = reg - REG_FIRST_ROW;
    if (reg == REG_A || reg == REG_B)
        return snprintf(name, 16, "flag %c", reg == REG_A ? 'A' : 'B');
    return place <= AT_R5 && snprintf(name, 16, place < AT_R0 ? "rf%u" : "r%u",
                                      place < AT_R0 ? place : place - AT_R0);
}
