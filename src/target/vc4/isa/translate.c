/* The control flow of a translation. Its list of points is also the list of blocks still to emit.
 */
#include "target/vc4/isa/emit.h"

/* In guest instructions. Blocks that are found after a translation is full become exits. */
enum { BLOCK_LIMIT = 256, TRANSLATION_LIMIT = 1024 };

struct builder {
    struct vc4_emitter emitter;
    struct vc4_translation *translation;
    const struct vc4_source *source;
    uint32_t first_op; /* of the block */
};

/* The instructions of one block, each with the state that is live after it. */
struct straight_run {
    uint32_t count;
    union vc4_inst insts[BLOCK_LIMIT];
    uint8_t wanted[BLOCK_LIMIT];
};

static uint32_t block_for(struct builder *b, struct vc4_point point)
{
    uint32_t count = b->translation->points.count;
    for (uint32_t i = b->source->is_stepwise; i < count; i++)
        if (memcmp(&b->translation->points.at[i], &point, sizeof point) == 0)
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
        !ARRAY_PUSH(
            program->blocks,
            (struct lir_block){b->first_op, program->insts.count - b->first_op, {first, second}});
    b->first_op = program->insts.count;
}

static bool can_run(const struct vc4_point *at, union vc4_inst inst)
{
    return !vc4_refusal(inst) && !vc4_branches_too_soon(at, inst);
}

static void find_run(const struct vc4_source *source, struct vc4_point at, struct straight_run *run)
{
    run->count = 0;
    for (bool is_over = false;
         !is_over && source->fetch(source->context, at.pc, &run->insts[run->count]);) {
        union vc4_inst inst = run->insts[run->count++];
        is_over = !can_run(&at, inst) || vc4_point_step(&at, inst).slots_left || at.is_waiting ||
                  at.has_ended || run->count == BLOCK_LIMIT;
    }
    unsigned wanted = ALL_FLAGS;
    for (uint32_t i = run->count; i-- > 0; wanted = vc4_wanted_before(run->insts[i], wanted))
        run->wanted[i] = (uint8_t)(source->is_stepwise ? wanted | ALL_FLAGS : wanted);
}

static bool has_room(const struct builder *b)
{
    return b->emitter.program->regs.count + CONSTANTS_AT_ONCE <= REG_CONSTANTS + MOST_CONSTANTS;
}

static void end_run(struct builder *b, struct vc4_point at, struct vc4_branch due)
{
    uint32_t next = block_for(b, due.slots_left ? vc4_point_at_target(at, due) : at);
    if (due.is_conditional)
        end_block(b, LIR_branch, REG_TAKEN + due.set, next, block_for(b, at));
    else
        end_block(b, LIR_jump, 0, next, 0);
}

static void add_run(struct builder *b, struct vc4_point at, const struct straight_run *run)
{
    struct vc4_branch due = {0};
    b->emitter.uniforms_ahead = 0;
    for (uint32_t i = 0; i < run->count && has_room(b); i++) {
        struct vc4_guest guest = {at.pc, run->insts[i]};
        b->emitter.failed |= !ARRAY_PUSH(b->translation->guests, guest) ||
                             !ARRAY_PUSH(b->emitter.program->guests, (struct lir_guest){0});
        if (!can_run(&at, guest.inst)) {
            vc4_emit_refusal(&b->emitter);
            end_block(b, LIR_exit, 0, 0, 0);
            return;
        }
        due = vc4_point_step(&at, guest.inst);
        vc4_emit(&b->emitter, guest, at.branch.set, run->wanted[i]);
    }
    end_run(b, at, due);
}

static void add_block(struct builder *b, struct vc4_point at)
{
    struct straight_run run = {0};
    if (at.is_waiting) {
        at.is_waiting = false;
        end_block(b, LIR_barrier, 0, block_for(b, at), 0);
        return;
    }
    if (!at.has_ended && !at.computed_by && has_room(b) &&
        b->emitter.guest < (b->source->is_stepwise ? 1 : TRANSLATION_LIMIT))
        find_run(b->source, at, &run);
    if (run.count)
        add_run(b, at, &run);
    else
        end_block(b, LIR_exit, 0, 0, 0);
}

bool vc4_translate(struct vc4_translation *translation, const struct vc4_source *source,
                   struct vc4_point entry)
{
    *translation = (struct vc4_translation){0};
    struct lir_program *program = &translation->program;
    struct builder b = {{program, source->reads_ahead}, translation, source};
    if (!vc4_add_registers(program) || !ARRAY_PUSH(program->guests, (struct lir_guest){0}) ||
        !ARRAY_PUSH(program->strings, '\0') || !ARRAY_PUSH(translation->points, entry))
        return false;
    for (uint32_t i = 0; i < translation->points.count && !b.emitter.failed; i++)
        add_block(&b, translation->points.at[i]);
    return !b.emitter.failed;
}

void vc4_translation_free(struct vc4_translation *translation)
{
    lir_free(&translation->program);
    ARRAY_FREE(translation->guests);
    ARRAY_FREE(translation->points);
}

const struct vc4_point *vc4_point_at(const struct vc4_translation *translation, uint32_t op)
{
    return &translation->points.at[lir_block_of(&translation->program, op)];
}
