/* The control unit.
 *
 * Each lane has a counter, and runs while that is 0. In lane IR the others are parked, and all come
 * together for each group that changes the counters. Where no lane runs, the chip goes on without
 * effect, so the translation goes straight to the next such group. */
#include "target/rogue/translate/emitter.h"

enum { BARRIER_MUTEX = 1 };

static uint32_t target_of_branch(struct emitter *e, const struct usc_group *group)
{
    uint32_t target = usc_group_at(e->shader, usc_branch_target(group));
    struct usc_op op = group->ops[PHASE_0];
    if (target == e->shader->groups.count || FIELD(op, LINKS) || FIELD(op, ABSOLUTE))
        refuse(e, "a call, or a branch to where no group starts");
    return target;
}

/* The group at which lanes can start again; or the exit. */
static uint32_t next_without_lanes(struct emitter *e, uint32_t index)
{
    uint32_t count = e->shader->groups.count;
    while (index < count && !usc_is_conditional(&e->shader->groups.at[index])) {
        const struct usc_group *group = &e->shader->groups.at[index];
        struct usc_op op = usc_control(group);
        bool jumps = op.code == USC_br && (FIELD(op, LANES) == LANES_NONE ||
                                           (!FIELD(op, LANES) && group->condition == IF_ALWAYS));
        uint32_t next = group->ends ? count : jumps ? target_of_branch(e, group) : index + 1;
        if (next <= index)
            refuse(e, "a loop that no lane runs");
        index = next > index ? next : count;
    }
    return index;
}

static lir_reg passing_lanes(struct emitter *e, uint32_t condition)
{
    return condition == IF_P0       ? e->p0
           : condition == IF_NOT_P0 ? OP(xor_mask, e->p0, all_lanes_if(e, true))
                                    : all_lanes_if(e, condition == IF_ALWAYS);
}

static lir_reg counter_after(struct emitter *e, struct usc_op op, lir_reg counter)
{
    lir_reg zero = immediate(e, 0), adjust = immediate(e, FIELD(op, ADJUST));
    lir_reg lowered = op.code >= USC_cndlt ? OP(sub_i32, OP(umax_i32, counter, adjust), adjust) : 0;
    if (op.code == USC_cndend)
        return lowered;
    lir_reg passes = passing_lanes(e, FIELD(op, IF)), runs = OP(eq_i32, counter, zero),
            goes_on = OP(and_mask, runs, passes);
    switch (op.code) {
    case USC_cndst: return OP(select_i32, goes_on, zero, OP(add_i32, counter, adjust));
    case USC_cndsm: return OP(select_i32, goes_on, read_operand(e, e->group->sources[2]), counter);
    case USC_cndef: {
        lir_reg resumes = OP(and_mask, OP(eq_i32, counter, immediate(e, 1)), passes);
        return OP(select_i32, runs, adjust, OP(select_i32, resumes, zero, counter));
    }
    default: {
        lir_reg repeats = OP(ne_i64, OP(ballot, goes_on), input(e, LIR_SCALAR64, LIR_CONSTANT, 0));
        write_p0(e, repeats);
        return OP(select_i32, repeats, counter, lowered);
    }
    }
}

/* Mesa starts the counter with a cndst of a constant, which opens no condition. */
static uint32_t depth_after(const struct emitter *e, struct usc_op op)
{
    uint32_t adjust = FIELD(op, ADJUST);
    if (op.code == USC_cndst)
        return e->group->sources[0].bank == BANK_SPECIAL && FIELD(op, IF) == IF_ALWAYS
                   ? 0
                   : e->depth + adjust;
    return op.code >= USC_cndlt ? e->depth - MIN(adjust, e->depth) : MAX(e->depth, 1U);
}

static void emit_conditional(struct emitter *e, struct usc_op op)
{
    uint32_t depth = depth_after(e, op), index = e->guest - 1;
    e->depth = 0;
    lir_reg counter = counter_after(e, op, read_operand(e, e->group->sources[0]));
    write_operand(e, e->group->results[0], counter, (struct origin_of_address){0});
    e->depth = depth;
    lir_reg runs = OP(eq_i32, counter, immediate(e, 0));
    end_block(e, (struct lir_inst){LIR_split, .result = e->stopped, {runs}}, NEXT_BLOCK,
              next_without_lanes(e, index + 1));
}

static void emit_branch(struct emitter *e, struct usc_op op)
{
    uint32_t target = target_of_branch(e, e->group), condition = e->group->condition;
    if (FIELD(op, LANES) == LANES_NONE)
        return;
    if (condition == IF_P0 || condition == IF_NOT_P0)
        end_block(
            e, (struct lir_inst){LIR_branch, .invert = condition == IF_NOT_P0, .operand = {e->p0}},
            target, NEXT_BLOCK);
    else
        end_block(e, (struct lir_inst){LIR_jump}, target, 0);
}

void emit_wait(struct emitter *e, enum usc_helper helper, lir_reg result)
{
    end_block(e, (struct lir_inst){LIR_jump}, NEXT_BLOCK, 0);
    call(e, helper, &result, 0, 1);
    end_block(e, (struct lir_inst){LIR_branch, .operand = {OP(eq_i32, result, immediate(e, 0))}},
              THIS_BLOCK, NEXT_BLOCK);
    e->translation->waits_for_others = true;
}

/* The chip has no barrier, so Mesa counts the tasks that arrive, under a mutex. All but the last
 * sleep until it has put the counter back to 0. Here that counter always reads as 0, so each task
 * sleeps once, and that is the barrier. */
static void emit_mutex(struct emitter *e, struct usc_op op)
{
    uint32_t action = FIELD(op, MUTEX);
    if (FIELD(op, ID) == BARRIER_MUTEX) {
        e->is_in_barrier = action == MUTEX_LOCK;
        e->translation->has_barrier = true;
        if (action == MUTEX_SLEEP)
            end_block(e, (struct lir_inst){LIR_barrier}, NEXT_BLOCK, 0);
    } else if ((e->is_in_mutex = action == MUTEX_LOCK)) {
        emit_wait(e, USC_LOCK, spare(e, LIR_SCALAR32));
    } else {
        call(e, USC_UNLOCK, NULL, 0, 0);
    }
}

void emit_control(struct emitter *e)
{
    struct usc_op op = e->group->ops[PHASE_0];
    if (usc_is_conditional(e->group))
        emit_conditional(e, op);
    else if (op.code == USC_br)
        emit_branch(e, op);
    else if (op.code == USC_mutex)
        emit_mutex(e, op);
    else if (op.code == USC_ditr)
        emit_iteration(e, (struct usc_operand){BANK_TEMP, 0, (uint16_t)FIELD(op, TO)},
                       FIELD(op, FROM), usc_burst(op));
}
