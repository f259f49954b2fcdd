/* Where a lane has its variables and its callers' registers: DWARF's expressions, which libdw
 * decodes and leaves to us to evaluate. */
#include "target/vortex/debug/debug.h"

#include <dwarf.h>
#include <gelf.h>

enum { STACK_DEPTH = 16 };

struct evaluator {
    const struct lane_frame *frame;
    Dwarf_Die *function;
    uint64_t stack[STACK_DEPTH];
    unsigned depth;
    bool has_failed, is_value, is_unset;
};

static struct place place_in(const struct lane_frame *frame, Dwarf_Die *entry, unsigned name,
                             Dwarf_Die *function);

static uint32_t word_size(const struct lane_frame *frame)
{
    return vortex_of(frame->gpu)->dialect.is_64 ? 8 : 4;
}

static void push(struct evaluator *e, uint64_t value)
{
    e->has_failed |= e->depth == STACK_DEPTH;
    if (!e->has_failed)
        e->stack[e->depth++] = value;
}

static uint64_t pop(struct evaluator *e)
{
    e->has_failed |= !e->depth;
    return e->has_failed ? 0 : e->stack[--e->depth];
}

/* DWARF numbers the registers as we do. */
static uint64_t read_register(struct evaluator *e, uint64_t number)
{
    e->has_failed |= number >= RV_REGISTERS || e->frame->lost >> number & 1;
    e->is_unset |= !e->has_failed && e->frame->unset >> number & 1;
    return e->has_failed ? 0 : e->frame->registers[number];
}

/* Of a thread-local variable. For LLVM's relocation, GNU ld gives its address among the first
 * values. */
static uint64_t thread_offset(const struct lane_frame *frame, uint64_t operand)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(vortex_of(frame->gpu)->symbols->elf, i, &segment); i++)
        if (segment.p_type == PT_TLS && operand >= segment.p_vaddr)
            return operand - segment.p_vaddr;
    return operand;
}

static uint64_t combine(struct evaluator *e, unsigned operation, uint64_t b, uint64_t a)
{
    unsigned bits = word_size(e->frame) * 8;
    switch (operation) {
    case DW_OP_plus: return a + b;
    case DW_OP_minus: return a - b;
    case DW_OP_mul: return a * b;
    case DW_OP_and: return a & b;
    case DW_OP_or: return a | b;
    case DW_OP_xor: return a ^ b;
    case DW_OP_shl: return a << b % 64;
    case DW_OP_shr: return (a & low_bits(bits)) >> b % 64;
    case DW_OP_shra: return (uint64_t)(sign_extend(a, bits) >> b % 64);
    default: return e->has_failed = true;
    }
}

static uint64_t frame_base(struct evaluator *e)
{
    struct place base = e->function ? place_in(e->frame, e->function, DW_AT_frame_base, NULL)
                                    : (struct place){NOWHERE};
    e->has_failed |= base.kind == NOWHERE;
    return base.bits;
}

static uint64_t indexed_address(struct evaluator *e, Dwarf_Attribute *attribute, const Dwarf_Op *op)
{
    Dwarf_Attribute entry;
    Dwarf_Addr address = 0;
    e->has_failed |=
        dwarf_getlocation_attr(attribute, op, &entry) || dwarf_formaddr(&entry, &address);
    return address;
}

static uint64_t dereference(struct evaluator *e, uint32_t size)
{
    uint64_t value = 0;
    e->has_failed |=
        size > sizeof value || !frame_read(e->frame, pop(e), size, &value, &e->is_unset);
    return value;
}

static uint64_t result_of(struct evaluator *e, Dwarf_Attribute *attribute, const Dwarf_Op *op)
{
    switch (op->atom) {
    case DW_OP_lit0 ... DW_OP_lit31: return op->atom - DW_OP_lit0;
    case DW_OP_addr:
    case DW_OP_const1u ... DW_OP_consts: return op->number;
    case DW_OP_addrx: return indexed_address(e, attribute, op);
    case DW_OP_reg0 ... DW_OP_reg31:
        e->is_value = true;
        return read_register(e, op->atom - DW_OP_reg0);
    case DW_OP_regx: e->is_value = true; return read_register(e, op->number);
    case DW_OP_breg0 ... DW_OP_breg31: return read_register(e, op->atom - DW_OP_breg0) + op->number;
    case DW_OP_bregx: return read_register(e, op->number) + op->number2;
    case DW_OP_fbreg: return frame_base(e) + op->number;
    case DW_OP_call_frame_cfa: return e->frame->cfa;
    case DW_OP_form_tls_address:
    case DW_OP_GNU_push_tls_address:
        return read_register(e, RV_TP) + thread_offset(e->frame, pop(e));
    case DW_OP_plus_uconst: return pop(e) + op->number;
    case DW_OP_neg: return -pop(e);
    case DW_OP_not: return ~pop(e);
    case DW_OP_deref: return dereference(e, word_size(e->frame));
    case DW_OP_deref_size: return dereference(e, (uint32_t)op->number);
    case DW_OP_stack_value: e->is_value = true; return pop(e);
    default: {
        uint64_t second = pop(e);
        return combine(e, op->atom, second, pop(e));
    }
    }
}

static struct place evaluate(const struct lane_frame *frame, Dwarf_Die *function,
                             Dwarf_Attribute *attribute, const Dwarf_Op *operations, size_t count)
{
    struct evaluator e = {frame, function};
    for (const Dwarf_Op *op = operations; op < operations + count && !e.has_failed; op++)
        push(&e, result_of(&e, attribute, op));
    uint64_t top = pop(&e);
    return e.has_failed ? (struct place){NOWHERE}
           : e.is_value ? (struct place){IS_VALUE, top, e.is_unset}
                        : (struct place){IN_MEMORY, top & low_bits(word_size(frame) * 8)};
}

/* A value in pieces is joined, if it has 8 bytes at most. */
static struct place evaluate_pieces(const struct lane_frame *frame, Dwarf_Die *function,
                                    Dwarf_Attribute *attribute, const Dwarf_Op *operations,
                                    size_t count)
{
    if (!count || operations[count - 1].atom != DW_OP_piece)
        return evaluate(frame, function, attribute, operations, count);
    struct place whole = {IS_VALUE};
    uint64_t done = 0;
    for (size_t first = 0, end = 0; end < count; end++) {
        if (operations[end].atom != DW_OP_piece)
            continue;
        uint64_t size = operations[end].number;
        struct place piece = evaluate(frame, function, attribute, operations + first, end - first);
        if (piece.kind == NOWHERE || size - 1 >= sizeof whole.bits - done ||
            (piece.kind == IN_MEMORY &&
             !frame_read(frame, piece.bits, (uint32_t)size, &piece.bits, &piece.is_unset)))
            return (struct place){NOWHERE};
        whole.bits |= (piece.bits & low_bits((unsigned)size * 8)) << done * 8;
        whole.is_unset |= piece.is_unset;
        done += size;
        first = end + 1;
    }
    return whole;
}

static struct place place_in(const struct lane_frame *frame, Dwarf_Die *entry, unsigned name,
                             Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;
    uint64_t pc = vortex_of(frame->gpu)->symbols->upper_word | frame->pc;
    return dwarf_attr(entry, name, &attribute) &&
                   dwarf_getlocation_addr(&attribute, pc, &operations, &count, 1) == 1
               ? evaluate_pieces(frame, function, &attribute, operations, count)
               : (struct place){NOWHERE};
}

struct place place_of_variable(const struct lane_frame *frame, Dwarf_Die *variable,
                               Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    Dwarf_Word constant;
    return dwarf_formudata(dwarf_attr_integrate(variable, DW_AT_const_value, &attribute),
                           &constant) == 0
               ? (struct place){IS_VALUE, constant}
               : place_in(frame, variable, DW_AT_location, function);
}

/* A callee keeps sp, gp, tp and the registers s and fs. */
static const uint64_t KEPT_REGISTERS = 0x0ffc03000ffc031c;

/* One that the callee has not saved, it has not changed. */
static void restore_register(const struct lane_frame *callee, Dwarf_Frame *rules, unsigned number,
                             struct lane_frame *caller)
{
    Dwarf_Op room[3], *operations;
    size_t count = 0;
    if (dwarf_frame_register(rules, (int)number, room, &operations, &count) != 0 || !count)
        return;
    struct place place = evaluate(callee, NULL, NULL, operations, count);
    uint32_t size = word_size(callee);
    bool is_known = place.kind == IS_VALUE ||
                    (place.kind == IN_MEMORY &&
                     frame_read(callee, place.bits, size, &place.bits, &place.is_unset));
    uint64_t bit = UINT64_C(1) << number;
    caller->registers[number] = place.bits;
    caller->lost = is_known ? caller->lost & ~bit : caller->lost | bit;
    caller->unset = place.is_unset ? caller->unset | bit : caller->unset & ~bit;
}

static void return_from(struct lane_frame *frame, const struct call *call)
{
    const struct symbols *symbols = vortex_of(frame->gpu)->symbols;
    struct lane_frame callee = *frame;
    Dwarf_Frame *rules = NULL;
    bool has_rules = dwarf_cfi_addrframe(dwarf_getcfi(symbols->dwarf),
                                         symbols->upper_word | callee.pc, &rules) == 0;
    frame->lost |= has_rules ? ~KEPT_REGISTERS : UINT64_MAX;
    EACH_LANE (number, has_rules ? KEPT_REGISTERS : 0)
        restore_register(&callee, rules, (unsigned)number, frame);
    free(rules);
    frame->pc = call->return_pc - 1;
    frame->registers[RV_SP] = callee.cfa;
    frame->lost &= ~(UINT64_C(1) << RV_SP);
}

void unwind(struct lane_frame *frame, uint32_t level)
{
    const struct thread_shadow *thread = thread_in(frame->gpu, frame->warp, frame->lane);
    uint64_t upper_word = frame->registers[RV_SP] >> 32 << 32;
    for (uint32_t left = thread->calls.count; left; left--) {
        frame->cfa = upper_word | thread->calls.at[left - 1].sp;
        if (!level--)
            break;
        return_from(frame, &thread->calls.at[left - 1]);
    }
}
