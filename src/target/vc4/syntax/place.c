/* Which unit gets which part. A place is good if the draft can then be encoded. */
#include "target/vc4/syntax/constants.h"
#include "target/vc4/syntax/draft.h"

static bool fits(const struct draft *draft, struct diag *diag)
{
    return vc4_encode(draft, &(union vc4_inst){0}, diag);
}

static bool is_free(const struct draft *draft, enum vc4_unit unit)
{
    return !is_busy(&draft->units[unit]);
}

/* What was on that unit goes to the other, which must be free. vc4asm swaps the units for this, and
 * with them the files that they write, if the mul unit had been given anything: a move counts as
 * given to it before it turns out to need the add unit. */
static bool put(struct draft *draft, struct operation operation, enum vc4_unit unit,
                struct diag *diag)
{
    struct draft trial = *draft;
    if (!is_free(draft, unit)) {
        trial.units[!unit] = draft->units[unit];
        trial.units[!unit].may_change = true;
        trial.prefers_swap ^= draft->units[VC4_MUL].is_there || operation.is_move;
    }
    trial.units[unit] = operation;
    trial.first_unit = (uint8_t)(is_free(&trial, !unit) ? unit : !unit);
    if (!fits(&trial, diag))
        return false;
    *draft = trial;
    return true;
}

/* The first that nothing has named, or else one that only a `nop` has. */
static enum vc4_unit next_unit(const struct draft *draft)
{
    return draft->units[VC4_ADD].is_there && is_free(draft, VC4_MUL) ? VC4_MUL : VC4_ADD;
}

static bool place_move(struct draft *draft, struct operation move, struct diag *diag)
{
    enum vc4_unit unit = next_unit(draft);
    return put(draft, move, unit, diag) || put(draft, move, !unit, &(struct diag){0});
}

/* Tries each small immediate from which the op makes the word. */
static bool place_folded(struct draft *draft, struct operation move, enum vc4_op op, uint32_t word)
{
    struct diag unused;
    move.op = (uint8_t)op;
    for (unsigned code = 0; code < ROTATE_BY_R5; code++) {
        uint32_t result;
        move.operands[0] = move.operands[1] = (struct operand){true, vc4_small_immediate(code)};
        if (vc4_fold(op, code, &result) && result == word && put(draft, move, unit_of(op), &unused))
            return true;
    }
    return false;
}

static bool may_take(const struct draft *draft, struct operation move, enum vc4_unit unit,
                     bool may_evict)
{
    return is_free(draft, unit) != may_evict && (!move.is_pinned || unit == unit_of(move.op)) &&
           (!move.sets_flags || unit == VC4_ADD);
}

/* Any input less itself. */
static bool place_zero(struct draft *draft, struct operation move, bool may_evict)
{
    static const enum vc4_op OPS[VC4_UNITS] = {VC4_xor, VC4_v8subs};
    struct operation zero = move;
    zero.operands[0] = zero.operands[1] = (struct operand){0};
    for (enum vc4_unit unit = 0; unit < VC4_UNITS; unit++) {
        zero.op = (uint8_t)OPS[unit];
        if (may_take(draft, move, unit, may_evict) && put(draft, zero, unit, &(struct diag){0}))
            return true;
    }
    return false;
}

static bool place_word(struct draft *draft, struct operation move, uint32_t word, bool may_evict)
{
    /* Where several would do, this order has the one that vc4asm picks come first. */
    static const enum vc4_op OPS[] = {
        VC4_or,  VC4_ror, VC4_add,     VC4_ftoi,  VC4_itof,  VC4_clz,  VC4_fadd,   VC4_not,
        VC4_shl, VC4_shr, VC4_av8adds, VC4_v8min, VC4_mul24, VC4_fmul, VC4_v8adds, VC4_v8muld};
    if (!word)
        return place_zero(draft, move, may_evict);
    for (size_t i = 0; i < COUNT_OF(OPS); i++)
        if (may_take(draft, move, unit_of(OPS[i]), may_evict) &&
            place_folded(draft, move, OPS[i], word))
            return true;
    return false;
}

/* A register of file A can get four copies of the low byte. */
static bool place_repeated_byte(struct draft *draft, struct operation move, bool may_evict)
{
    uint8_t byte = (uint8_t)move.word;
    if (move.word != vc4_repeat_byte(byte) || is_packed(move.destination.packing) ||
        move.sets_flags)
        return false;
    move.repeats_byte = true;
    return place_word(draft, move, (uint32_t)(int8_t)byte, may_evict) ||
           place_word(draft, move, byte, may_evict);
}

static bool place_constant(struct draft *draft, struct operation move)
{
    return place_word(draft, move, move.word, false) || place_repeated_byte(draft, move, false) ||
           place_word(draft, move, move.word, true) || place_repeated_byte(draft, move, true);
}

static bool is_blank(const struct draft *draft)
{
    return draft->fields.sig == SIGNAL_none && !draft->read_count && is_free(draft, VC4_ADD) &&
           is_free(draft, VC4_MUL);
}

static bool has_room(const struct draft *draft, struct diag *diag)
{
    return is_free(draft, VC4_ADD) || is_free(draft, VC4_MUL) ||
           FAIL(diag, "both the add unit and the mul unit have work already");
}

static bool place_load(struct draft *draft, const struct part *part, struct diag *diag)
{
    if (!is_blank(draft) && draft->fields.word != part->fields.word)
        return FAIL(diag, "a load of 32 bits leaves no room for anything else in its instruction");
    draft->fields = part->fields;
    if (part->operations[1].is_there && is_free(draft, VC4_ADD))
        draft->units[VC4_ADD].is_there = false;
    for (size_t i = 0; i < VC4_UNITS && part->operations[i].is_there; i++)
        if (!has_room(draft, diag) || !put(draft, part->operations[i], next_unit(draft), diag))
            return false;
    return true;
}

static bool place_constant_or_load(struct draft *draft, struct operation move, struct diag *diag)
{
    if (vc4_is_alu(draft->fields) && place_constant(draft, move))
        return true;
    if (vc4_is_alu(draft->fields) && !is_blank(draft))
        return FAIL(diag, "beside the rest of this instruction, no small immediate can give 0x%x",
                    move.word);
    struct part load = {PART_LOAD, {move}};
    load.fields.sig = SIGNAL_load;
    load.fields.immediate = move.word;
    return place_load(draft, &load, diag);
}

static bool is_for_either_unit(struct operation operation)
{
    return !operation.is_pinned && (operation.op == VC4_v8adds || operation.op == VC4_v8subs);
}

static bool place_operation(struct draft *draft, struct operation operation, struct diag *diag)
{
    if (!is_busy(&operation) && vc4_is_alu(draft->fields) && is_free(draft, next_unit(draft))) {
        draft->units[next_unit(draft)] = operation;
        return true;
    }
    if (!has_room(draft, diag))
        return false;
    if (operation.is_constant)
        return place_constant_or_load(draft, operation, diag);
    if (!vc4_is_alu(draft->fields))
        return FAIL(diag, "a load of 32 bits leaves no room for anything else in its instruction");
    if (!operation.is_pinned && (operation.is_move || !vc4_ops[operation.op].operands))
        return place_move(draft, operation, diag);
    operation.may_change = is_for_either_unit(operation);
    enum vc4_unit unit =
        operation.may_change && !is_free(draft, VC4_MUL) ? VC4_ADD : unit_of(operation.op);
    if (put(draft, operation, unit, diag))
        return true;
    operation.may_change = operation.sets_flags || is_packed(operation.destination.packing);
    return put(draft, operation, !unit, &(struct diag){0});
}

static bool place_branch(struct draft *draft, const struct part *part, struct diag *diag)
{
    if (!is_blank(draft))
        return FAIL(diag, "a branch is an instruction by itself");
    *draft = (struct draft){
        {part->operations[0], part->operations[1]}, .has_label = part->has_label, part->fields};
    return fits(draft, diag);
}

static bool place_read(struct draft *draft, struct operand operand, struct diag *diag)
{
    if (!vc4_is_alu(draft->fields) || draft->read_count == COUNT_OF(draft->reads))
        return FAIL(diag, "this instruction can read nothing more");
    draft->reads[draft->read_count++] = operand;
    return fits(draft, diag);
}

static bool place_signal(struct draft *draft, enum vc4_signal signal, struct diag *diag)
{
    if (draft->fields.sig != SIGNAL_none)
        return FAIL(diag, "an instruction has one signal at most, and a load has none");
    draft->fields.sig = signal;
    return fits(draft, diag);
}

bool vc4_add_part(struct draft *draft, const struct part *part, struct diag *diag)
{
    const struct operation *operations = part->operations;
    if (draft->fields.sig == SIGNAL_branch)
        return FAIL(diag, "a branch is an instruction by itself");
    switch (part->kind) {
    case PART_OPERATION:
        return place_operation(draft, operations[0], diag) &&
               (!operations[1].is_there || place_operation(draft, operations[1], diag));
    case PART_LOAD: return place_load(draft, part, diag);
    case PART_BRANCH: return place_branch(draft, part, diag);
    case PART_READ: return place_read(draft, operations[0].operands[0], diag);
    case PART_SIGNAL: break;
    }
    return place_signal(draft, part->fields.sig, diag);
}
