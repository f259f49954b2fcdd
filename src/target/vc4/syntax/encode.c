/* The word for a draft whose parts have their units. */
#include "target/vc4/syntax/constants.h"
#include "target/vc4/syntax/draft.h"
#include "target/vc4/syntax/names.h"

struct encoder {
    const struct draft *draft;
    struct diag *diag;
    union vc4_inst inst;
    enum vc4_op ops[VC4_UNITS];
    enum vc4_mux muxes[VC4_UNITS][2];
    /* What each file reads. A small immediate takes the place of file B. */
    unsigned addresses[2];
    bool is_read[2];
    const struct operand *immediate;
};

/* File A converts floats only for an op that is on floats. */
static bool moves_floats(const struct operation *move)
{
    struct named_register from = move->operands[0].reg;
    struct packing pack = move->destination.packing;
    return (from.packing.type == 'f' && !from.is_accumulator) ||
           (pack.type == 'f' && is_of_halves(pack.mode));
}

/* VC4_OP_COUNT if the other unit has nothing that gives the same. */
static enum vc4_op counterpart(const struct operation *operation)
{
    enum vc4_op op = operation->op;
    bool is_add = unit_of(op) == VC4_ADD;
    if (op == VC4_av8adds || op == VC4_av8subs)
        return op - VC4_av8adds + VC4_v8adds;
    if (op == VC4_v8adds || op == VC4_v8subs)
        return op - VC4_v8adds + VC4_av8adds;
    if (has_same_operands(operation) && vc4_gives_operand(op))
        return is_add ? VC4_v8min : VC4_or;
    return has_same_operands(operation) && vc4_gives_zero(op) ? VC4_v8subs : VC4_OP_COUNT;
}

static bool choose_op(struct encoder *e, enum vc4_unit unit)
{
    const struct operation *operation = &e->draft->units[unit];
    enum vc4_op op = operation->op;
    bool is_barred = operation->is_pinned && unit_of(op) != unit;
    if (operation->is_move && !operation->is_constant)
        op = moves_floats(operation) ? VC4_fmin : unit == VC4_ADD ? VC4_or : VC4_v8min;
    else if (!vc4_ops[op].operands)
        op = unit == VC4_ADD ? VC4_nop : VC4_mnop;
    else if (unit_of(op) != unit && operation->may_change)
        op = counterpart(operation);
    e->ops[unit] = op;
    return (op != VC4_OP_COUNT && unit_of(op) == unit && !(is_barred && is_busy(operation))) ||
           FAIL(e->diag, "two parts of this instruction need the %s unit",
                unit == VC4_ADD ? "mul" : "add");
}

static bool take_file(struct encoder *e, struct named_register reg, enum vc4_file file)
{
    if (!(reg.files >> file & 1) || (e->is_read[file] && e->addresses[file] != reg.address))
        return false;
    e->is_read[file] = true;
    e->addresses[file] = reg.address;
    return true;
}

static bool take_immediate(struct encoder *e, const struct operand *operand)
{
    if (vc4_code_of(operand->word) == ROTATE_BY_R5)
        return FAIL(e->diag,
                    "0x%x is no small immediate; those are the integers from -16 to 15, and the "
                    "powers of two from 1./256 to 128.0",
                    operand->word);
    if (e->immediate && e->immediate->word != operand->word)
        return FAIL(e->diag, "an instruction has only one small immediate");
    e->immediate = operand;
    return true;
}

static bool choose_mux(struct encoder *e, const struct operand *operand, enum vc4_mux *mux)
{
    struct named_register reg = operand->reg;
    *mux = !reg.files ? MUX_B : reg.is_accumulator ? reg.address - WRITE_R0 : MUX_A;
    if (!reg.files)
        return !operand->is_immediate || take_immediate(e, operand);
    if (reg.is_accumulator || take_file(e, reg, FILE_A))
        return true;
    *mux = MUX_B;
    return take_file(e, reg, FILE_B) ||
           FAIL(e->diag, "an instruction reads only one register of file %c",
                reg.files == IN_A ? 'A' : 'B');
}

/* Those that either file can reach choose after the others. */
static bool choose_muxes(struct encoder *e, bool has_choice)
{
    const struct draft *draft = e->draft;
    for (unsigned turn = 0; turn < VC4_UNITS; turn++) {
        enum vc4_unit unit = draft->first_unit ^ turn;
        const struct operand *operands = draft->units[unit].operands;
        for (unsigned i = 0; i < 2 && vc4_ops[e->ops[unit]].operands; i++)
            if ((operands[i].reg.files == IN_BOTH) == has_choice &&
                !choose_mux(e, &operands[i], &e->muxes[unit][i]))
                return false;
    }
    for (unsigned i = 0; i < draft->read_count; i++)
        if ((draft->reads[i].reg.files == IN_BOTH) == has_choice &&
            !choose_mux(e, &draft->reads[i], &(enum vc4_mux){0}))
            return false;
    return true;
}

/* A rotation that something asks for, and the number of lanes within which it works. */
struct turn {
    unsigned count, period;
};

static size_t list_turns(const struct operation *operation, struct turn turns[3])
{
    size_t count = 0;
    unsigned backwards = operation->destination.rotation;
    if (backwards)
        turns[count++] =
            (struct turn){backwards == BY_R5 ? BY_R5 : VC4_LANES - backwards, VC4_LANES};
    for (size_t i = 0; i < 2; i++) {
        struct named_register reg = operation->operands[i].reg;
        bool is_whole = reg.is_accumulator && reg.address < ADDRESS_OF_R4;
        if (reg.rotation)
            turns[count++] = (struct turn){reg.rotation, is_whole ? VC4_LANES : 4};
    }
    return count;
}

/* The code of a rotation also gives a number, from -16 to -1. */
static bool encode_rotation(struct encoder *e, const struct turn *turns, size_t count)
{
    struct turn chosen = turns[0];
    for (size_t i = 1; i < count; i++)
        chosen = turns[i].period > chosen.period ? turns[i] : chosen;
    unsigned lanes = (e->immediate ? e->immediate->word : chosen.count) % VC4_LANES;
    e->inst.raddr_b = ROTATE_BY_R5 + lanes;
    bool agrees = !e->immediate || e->immediate->word == vc4_small_immediate(e->inst.raddr_b);
    for (size_t i = 0; i < count; i++)
        agrees &= (turns[i].count == BY_R5) == !lanes &&
                  turns[i].count % turns[i].period == lanes % turns[i].period;
    return agrees ||
           FAIL(e->diag, e->immediate ? "the rotation and the small immediate need the same field"
                                      : "an instruction has only one rotation");
}

static bool encode_reads(struct encoder *e)
{
    struct turn turns[3];
    if (list_turns(&e->draft->units[VC4_ADD], turns))
        return FAIL(e->diag, "only the mul unit can rotate");
    if (!choose_muxes(e, false) || !choose_muxes(e, true))
        return false;
    e->inst.raddr_a = e->is_read[FILE_A] ? e->addresses[FILE_A] : READ_NOTHING;
    e->inst.raddr_b = e->is_read[FILE_B] ? e->addresses[FILE_B] : READ_NOTHING;
    size_t count = list_turns(&e->draft->units[VC4_MUL], turns);
    if (!e->immediate && !count)
        return true;
    if (e->is_read[FILE_B] || e->inst.sig != SIGNAL_none)
        return FAIL(e->diag, "a %s cannot go with %s", count ? "rotation" : "small immediate",
                    e->is_read[FILE_B] ? "a read of file B" : "a signal");
    e->inst.sig = SIGNAL_small_immediate;
    e->inst.raddr_b = e->immediate ? vc4_code_of(e->immediate->word) : 0;
    return !count || encode_rotation(e, turns, count);
}

static bool encode_ops(struct encoder *e)
{
    if (!choose_op(e, VC4_ADD) || !choose_op(e, VC4_MUL) || !encode_reads(e))
        return false;
    e->inst.op_add = (unsigned)e->ops[VC4_ADD];
    e->inst.op_mul = e->ops[VC4_MUL] - VC4_mnop;
    e->inst.add_a = e->muxes[VC4_ADD][0];
    e->inst.add_b = e->muxes[VC4_ADD][1];
    e->inst.mul_a = e->muxes[VC4_MUL][0];
    e->inst.mul_b = e->muxes[VC4_MUL][1];
    return true;
}

static bool choose_side(struct encoder *e, bool pm)
{
    if ((e->inst.pack || (vc4_is_alu(e->inst) && e->inst.unpack)) && e->inst.pm != pm)
        return FAIL(e->diag, "packing for file A cannot go with that for r4 or for the mul unit");
    e->inst.pm = pm;
    return true;
}

static bool encode_unpack(struct encoder *e, struct packing packing, enum vc4_mux mux)
{
    if (mux != MUX_A && mux != MUX_R4)
        return FAIL(e->diag, "only r4 and the registers of file A can be unpacked");
    if (e->inst.unpack && e->inst.unpack != packing.mode)
        return FAIL(e->diag, "an instruction unpacks in only one way");
    if (!choose_side(e, mux == MUX_R4))
        return false;
    e->inst.unpack = packing.mode;
    return true;
}

/* Whatever takes the unpacked input gets the same, so each unit must have asked for that. */
static bool check_unpack(struct encoder *e, enum vc4_unit unit)
{
    enum vc4_mux mux = e->inst.pm ? MUX_R4 : MUX_A;
    if (!e->inst.unpack || !vc4_takes(e->inst, unit, mux))
        return true;
    struct packing asked = {0};
    for (size_t i = 0; i < 2; i++)
        if (e->muxes[unit][i] == mux && !asked.mode)
            asked = e->draft->units[unit].operands[i].reg.packing;
    if (!asked.mode)
        return FAIL(e->diag, "both units would get the unpacked value, and only one asks for it");
    bool wants_floats =
        asked.type ? asked.type == 'f' : e->inst.pm || vc4_ops[e->ops[unit]].takes_floats;
    return asked.mode == PACK_REPLICATED || wants_floats == vc4_unpacks_floats(e->inst) ||
           FAIL(e->diag,
                "r4 unpacks to floats, and file A does so just if an op on floats reads it");
}

static bool encode_unpacks(struct encoder *e)
{
    for (enum vc4_unit unit = 0; unit < VC4_UNITS; unit++)
        for (size_t i = 0; i < 2; i++) {
            struct packing packing = e->draft->units[unit].operands[i].reg.packing;
            if (packing.mode && !encode_unpack(e, packing, e->muxes[unit][i]))
                return false;
        }
    return check_unpack(e, VC4_ADD) && check_unpack(e, VC4_MUL);
}

static bool encode_pack(struct encoder *e, enum vc4_unit unit)
{
    const struct operation *operation = &e->draft->units[unit];
    struct named_register reg = operation->destination;
    struct packing packing = operation->repeats_byte && vc4_is_alu(e->inst)
                                 ? (struct packing){PACK_REPLICATED}
                                 : reg.packing;
    if (!is_packed(packing))
        return true;
    bool is_in_a = reg.files == IN_A && reg.address < FILE_SIZE,
         is_colour = packing.mode >= PACK_REPLICATED && packing.saturates &&
                     (packing.type ? packing.type == 'f' : !is_in_a),
         gives_half = is_of_halves(packing.mode) && vc4_ops[e->ops[unit]].gives_float;
    if (e->inst.pack)
        return FAIL(e->diag, "an instruction packs only one result");
    if (is_colour ? unit != VC4_MUL : !is_in_a)
        return FAIL(e->diag, "only file A packs, or the mul unit a float to a byte, as in .8asf");
    if (!is_colour && packing.type && (packing.type == 'f') != gives_half)
        return FAIL(e->diag, "file A packs a float just if an op gives one for 16 bits");
    if (!choose_side(e, is_colour))
        return false;
    e->inst.pack = packing.mode | (packing.saturates && !is_colour ? PACK_SATURATED : 0);
    if (is_colour && packing.mode == PACK_REPLICATED && !packing.type)
        e->inst.pack = PACK_COLOURS_OF_VC4ASM;
    return true;
}

static struct named_register destination_of(const struct operation *operation)
{
    return operation->is_there ? operation->destination : NO_REGISTER;
}

static bool encode_destinations(struct encoder *e)
{
    struct named_register add = destination_of(&e->draft->units[VC4_ADD]),
                          mul = destination_of(&e->draft->units[VC4_MUL]);
    bool may_stay = add.files & IN_A && mul.files & IN_B,
         may_swap = add.files & IN_B && mul.files & IN_A;
    e->inst.ws = may_swap && (!may_stay || e->draft->prefers_swap);
    e->inst.waddr_add = add.address;
    e->inst.waddr_mul = mul.address;
    return may_stay || may_swap ||
           FAIL(e->diag, "the two units cannot both write to file %c",
                add.files == IN_A ? 'A' : 'B');
}

static bool encode_conditions(struct encoder *e)
{
    const struct operation *add = &e->draft->units[VC4_ADD], *mul = &e->draft->units[VC4_MUL];
    e->inst.cond_add = add->is_there ? add->condition : COND_ALWAYS;
    e->inst.cond_mul = mul->is_there ? mul->condition : COND_ALWAYS;
    e->inst.sf = add->sets_flags || mul->sets_flags;
    return !mul->sets_flags || e->ops[VC4_ADD] == VC4_nop ||
           FAIL(e->diag, "the mul unit sets the flags only while the add unit has no op");
}

bool vc4_encode(const struct draft *draft, union vc4_inst *inst, struct diag *diag)
{
    struct encoder e = {draft, diag, draft->fields};
    bool fits = encode_destinations(&e) &&
                (!vc4_is_alu(e.inst) || (encode_ops(&e) && encode_unpacks(&e))) &&
                (e.inst.sig == SIGNAL_branch ||
                 (encode_conditions(&e) && encode_pack(&e, VC4_ADD) && encode_pack(&e, VC4_MUL)));
    *inst = e.inst;
    return fits;
}
