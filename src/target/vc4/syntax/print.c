#include "target/vc4/syntax/print.h"

#include "target/vc4/syntax/constants.h"
#include "target/vc4/syntax/names.h"

#include <inttypes.h>

struct printer {
    union vc4_inst inst;
    struct vc4_style style;
    struct bytes *out;
    unsigned shown; /* a bit for each mux that an operand has named */
};

struct vc4_alu vc4_alu_as_written(union vc4_inst inst, enum vc4_unit unit)
{
    struct vc4_alu alu = vc4_alu(inst, unit);
    alu.address = unit == VC4_ADD ? inst.waddr_add : inst.waddr_mul;
    return alu;
}

static void print_register(bool is_written, unsigned address, enum vc4_file file, struct bytes *out)
{
    const char *name = vc4_address_name(is_written, address, file);
    if (name)
        bytes_append_text(out, name);
    else
        bytes_printf(out, "r%c%u", 'a' + file, address);
}

void vc4_print_destination(struct vc4_alu alu, struct bytes *out)
{
    print_register(true, alu.address, alu.file, out);
}

/* The ranges are those of vc4dis. */
static void print_word(struct printer *p, uint32_t word)
{
    float real = float_of_bits(word), size = __builtin_fabsf(real);
    if ((int32_t)word > -256 && (int32_t)word < 256)
        bytes_printf(p->out, "%d", (int32_t)word);
    else if (!p->style.is_literal && size >= 2 && size < 1 << 22)
        bytes_printf(p->out, "%.7e", real);
    else
        bytes_printf(p->out, "0x%x", word);
}

static void print_small_immediate(struct printer *p)
{
    unsigned code = p->inst.raddr_b;
    uint32_t word = vc4_small_immediate(code);
    float real = float_of_bits(word);
    if (code < FIRST_SMALL_FLOAT || code >= ROTATE_BY_R5)
        print_word(p, word);
    else if (real >= 1)
        bytes_printf(p->out, "%.1f", real);
    else
        bytes_printf(p->out, "1./%.0f", 1 / real);
}

static bool is_immediate(union vc4_inst inst, enum vc4_mux mux)
{
    return mux == MUX_B && inst.sig == SIGNAL_small_immediate;
}

static void print_input(struct printer *p, enum vc4_mux mux)
{
    p->shown |= 1U << mux;
    if (mux < MUX_A)
        bytes_printf(p->out, "r%u", mux);
    else if (is_immediate(p->inst, mux))
        print_small_immediate(p);
    else
        print_register(false, vc4_read_address(p->inst, mux - MUX_A), mux - MUX_A, p->out);
}

static void print_unpack(struct printer *p)
{
    union vc4_inst inst = p->inst;
    if (inst.unpack == PACK_REPLICATED)
        bytes_append_text(p->out, "." REPLICATED_BYTE);
    else
        bytes_printf(p->out, ".%s%c", vc4_packing_names[inst.unpack],
                     vc4_unpacks_floats(inst) ? 'f' : 'i');
}

/* Operands other than r0 to r3 turn only within their quads. */
static void print_rotation(struct printer *p, enum vc4_mux mux)
{
    int count = (int)sign_extend(p->inst.raddr_b, 4);
    count = mux < MUX_R4 ? count : count % 4;
    if (p->inst.raddr_b == ROTATE_BY_R5)
        bytes_append_text(p->out, ">>r5");
    else if (count)
        bytes_printf(p->out, "%s%d", count < 0 ? "<<" : ">>", __builtin_abs(count));
}

static void print_operand(struct printer *p, enum vc4_unit unit, enum vc4_mux mux)
{
    bytes_append_text(p->out, ", ");
    print_input(p, mux);
    if (p->inst.unpack && mux == (p->inst.pm ? MUX_R4 : MUX_A))
        print_unpack(p);
    if (unit == VC4_MUL && vc4_rotates(p->inst) && mux != MUX_B)
        print_rotation(p, mux);
}

static void print_destination(struct printer *p, enum vc4_unit unit)
{
    union vc4_inst inst = p->inst;
    struct vc4_alu alu = vc4_alu_as_written(inst, unit);
    vc4_print_destination(alu, p->out);
    if (!inst.pack || !(inst.pm ? unit == VC4_MUL : alu.file == FILE_A))
        return;
    if (inst.pm && inst.pack == PACK_COLOURS_OF_VC4ASM)
        bytes_printf(p->out, ".%ss", vc4_packing_names[PACK_REPLICATED]);
    else
        bytes_printf(p->out, ".%s%s%c", vc4_packing_names[inst.pack % PACKINGS],
                     inst.pm || inst.pack & PACK_SATURATED ? "s" : "",
                     inst.pm || (vc4_ops[alu.op].gives_float && is_of_halves(inst.pack % PACKINGS))
                         ? 'f'
                         : 'i');
}

static void print_condition(struct printer *p, unsigned condition)
{
    if (condition != COND_ALWAYS)
        bytes_printf(p->out, ".%s", vc4_condition_names[condition]);
}

static bool sets_flags(union vc4_inst inst, enum vc4_unit unit)
{
    return inst.sf && vc4_flag_unit(inst) == unit;
}

static bool is_idle(union vc4_inst inst, enum vc4_unit unit)
{
    struct vc4_alu alu = vc4_alu_as_written(inst, unit);
    return !vc4_ops[alu.op].operands && alu.address == WRITE_NOTHING &&
           (!sets_flags(inst, unit) || alu.condition == COND_NEVER);
}

static bool gives_constant(union vc4_inst inst, struct vc4_alu alu, uint32_t *word)
{
    *word = 0;
    return vc4_gives_zero(alu.op) ||
           (is_immediate(inst, alu.mux[0]) && vc4_fold(alu.op, inst.raddr_b, word));
}

/* With its destination, whose packing may be what makes the word. */
static void print_constant(struct printer *p, enum vc4_unit unit, uint32_t word)
{
    union vc4_inst inst = p->inst;
    struct vc4_alu alu = vc4_alu_as_written(inst, unit);
    bool repeats_byte =
        !inst.pm && inst.pack == PACK_REPLICATED && alu.file == FILE_A && alu.address < FILE_SIZE;
    if (repeats_byte)
        vc4_print_destination(alu, p->out);
    else
        print_destination(p, unit);
    p->shown |= is_immediate(inst, alu.mux[0]) ? 1U << MUX_B : 0;
    bytes_append_text(p->out, ", ");
    print_word(p, repeats_byte ? vc4_repeat_byte(word) : word);
}

static void print_unit(struct printer *p, enum vc4_unit unit)
{
    struct vc4_alu alu = vc4_alu_as_written(p->inst, unit);
    unsigned operands = vc4_ops[alu.op].operands;
    uint32_t word;
    bool may_move = !p->style.is_literal && alu.mux[0] == alu.mux[1],
         is_constant = may_move && gives_constant(p->inst, alu, &word),
         is_move = is_constant || (may_move && vc4_gives_operand(alu.op));
    bytes_append_text(p->out, is_move ? "mov" : vc4_ops[alu.op].name);
    if (is_idle(p->inst, unit))
        return;
    if (sets_flags(p->inst, unit) && alu.condition != COND_NEVER)
        bytes_append_text(p->out, ".setf");
    print_condition(p, alu.condition);
    bytes_append_text(p->out, " ");
    if (is_constant)
        print_constant(p, unit, word);
    else
        print_destination(p, unit);
    for (unsigned i = 0; !is_constant && i < (is_move ? 1 : operands); i++)
        print_operand(p, unit, alu.mux[i]);
}

static bool reads(union vc4_inst inst, enum vc4_mux mux)
{
    return is_immediate(inst, mux) ? !vc4_rotates(inst)
                                   : vc4_read_address(inst, mux - MUX_A) != READ_NOTHING;
}

static void print_alu(struct printer *p)
{
    print_unit(p, VC4_ADD);
    if (!is_idle(p->inst, VC4_MUL)) {
        bytes_append_text(p->out, ";  ");
        print_unit(p, VC4_MUL);
    }
    for (enum vc4_mux mux = MUX_A; mux <= MUX_B; mux++)
        if (reads(p->inst, mux) && !(p->shown >> mux & 1)) {
            bytes_append_text(p->out, ";  read ");
            print_input(p, mux);
        }
    if (vc4_signal_name(p->inst.sig))
        bytes_printf(p->out, ";  %s", vc4_signal_name(p->inst.sig));
}

/* Returns how many there are. */
static unsigned print_destinations(struct printer *p)
{
    unsigned count = 0;
    for (enum vc4_unit unit = 0; unit < VC4_UNITS; unit++) {
        struct vc4_alu alu = vc4_alu_as_written(p->inst, unit);
        if (alu.address == WRITE_NOTHING)
            continue;
        bytes_append_text(p->out, count++ ? ", " : " ");
        if (p->inst.sig == SIGNAL_branch)
            vc4_print_destination(alu, p->out);
        else
            print_destination(p, unit);
        print_condition(p, alu.condition);
    }
    bytes_append_text(p->out, count ? ", " : " -, ");
    return count;
}

static void print_lanes(struct printer *p)
{
    for (unsigned lane = 0; lane < VC4_LANES; lane++) {
        uint32_t bits = p->inst.immediate >> lane, value = (bits & 1) | (bits >> 15 & 2);
        bytes_printf(p->out, "%c%d", lane ? ',' : '[',
                     (int)sign_extend(value, p->inst.unpack == LOAD_SIGNED_LANES ? 2 : 3));
    }
    bytes_append_text(p->out, "]");
}

static const char *load_name(union vc4_inst inst)
{
    if (inst.unpack == LOAD_SEMAPHORE)
        return inst.immediate & SEMAPHORE_ACQUIRES ? "sacq" : "srel";
    return inst.unpack < LOAD_SEMAPHORE ? vc4_load_names[inst.unpack] : NULL;
}

static void print_load(struct printer *p)
{
    union vc4_inst inst = p->inst;
    struct vc4_alu tested = vc4_alu(inst, vc4_flag_unit(inst));
    bytes_printf(p->out, "%s%s", load_name(inst), inst.sf ? ".setf" : "");
    if (inst.sf && inst.waddr_add == WRITE_NOTHING && inst.waddr_mul == WRITE_NOTHING)
        print_condition(p, tested.condition);
    print_destinations(p);
    if (inst.unpack == LOAD_WORD || inst.unpack == LOAD_SEMAPHORE)
        print_word(p, inst.immediate);
    else
        print_lanes(p);
}

/* Two destinations call for two targets. */
static void print_branch(struct printer *p)
{
    union vc4_inst inst = p->inst;
    bytes_append_text(p->out, inst.rel ? "brr" : "bra");
    if (inst.cond_br != BRANCH_ALWAYS)
        bytes_printf(p->out, ".%s", vc4_branch_condition_names[inst.cond_br]);
    bytes_append_text(p->out, inst.sf ? ".setf" : "");
    bool has_both = print_destinations(p) == VC4_UNITS;
    if (inst.reg)
        print_register(false, inst.raddr_br, FILE_A, p->out);
    if (inst.reg && !has_both && !inst.immediate)
        return;
    bytes_append_text(p->out, inst.reg ? ", " : has_both ? "-, " : "");
    if (p->style.target)
        bytes_printf(p->out, "%s:%s", inst.rel ? "r" : "", p->style.target);
    else if (inst.rel)
        bytes_printf(p->out, "%+d", (int32_t)inst.immediate);
    else
        bytes_printf(p->out, "0x%x", (uint32_t)inst.immediate);
}

bool vc4_has_spelling(union vc4_inst inst)
{
    if (inst.sig == SIGNAL_branch)
        return inst.cond_br < BRANCH_CONDITIONS || inst.cond_br == BRANCH_ALWAYS;
    return (vc4_is_alu(inst) ? vc4_ops[inst.op_add].name : load_name(inst)) &&
           (!inst.pm || !inst.pack || inst.pack == PACK_COLOURS_OF_VC4ASM ||
            (inst.pack >= PACK_REPLICATED && inst.pack < PACKINGS));
}

void vc4_print(union vc4_inst inst, struct vc4_style style, struct bytes *out)
{
    struct printer p = {inst, style, out};
    if (!vc4_has_spelling(inst))
        bytes_printf(out, ".long 0x%016" PRIx64, inst.word);
    else if (inst.sig == SIGNAL_branch)
        print_branch(&p);
    else if (inst.sig == SIGNAL_load)
        print_load(&p);
    else
        print_alu(&p);
}

void vc4_describe(union vc4_inst inst, struct bytes *out)
{
    vc4_print(inst, (struct vc4_style){0}, out);
}
