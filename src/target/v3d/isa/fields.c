#include "target/v3d/isa/fields.h"

enum { LIR_none = 0 };
#define LACKING (LACKING)
#define AS_ENCODING(form, ...) {FORM_##form, __VA_ARGS__}
#define AS_ROW(id, name, unit, sources, result, op, first, second) \
    {name,                                                         \
     QPU_##unit,                                                   \
     sources,                                                      \
     IS_##result,                                                  \
     (enum lir_op)LIR_##op,                                        \
     {AS_ENCODING first, AS_ENCODING second}},
const struct qpu_row qpu_rows[QPU_OP_COUNT] = {QPU_OPS(AS_ROW)};

#define AS_INFO(name, low, width) {#name, low, width},
const struct field_info qpu_fields[FIELD_COUNT] = {ALU_FIELDS(AS_INFO) BRANCH_FIELDS(AS_INFO)};

/* clang-format off */
#define ALSO_WITH_THRSW(signals) (signals), (signals) | SIG_thrsw
#define SHARED_SIGNALS \
    ALSO_WITH_THRSW(0), ALSO_WITH_THRSW(SIG_ldunif), ALSO_WITH_THRSW(SIG_ldtmu), \
    ALSO_WITH_THRSW(SIG_ldtmu | SIG_ldunif), ALSO_WITH_THRSW(SIG_ldvary), \
    ALSO_WITH_THRSW(SIG_ldvary | SIG_ldunif), ALSO_WITH_THRSW(SIG_ldunifrf), \
    [15] = SIG_immediate_b, SIG_ldtlb, SIG_ldtlbu, ALSO_WITH_THRSW(SIG_wrtmuc), \
    ALSO_WITH_THRSW(SIG_ldvary | SIG_wrtmuc), SIG_ucb, \
    [24] = SIG_ldunifa, SIG_ldunifarf, [28] = RESERVED_SIGNAL, RESERVED_SIGNAL

const struct encoding_info qpu_encodings[ENCODING_COUNT] = {
    [BY_SELECTORS] = {
        {{F_op_add, F_magic_add, F_waddr_add, {F_add_a, F_add_b}},
         {F_op_mul, F_magic_mul, F_waddr_mul, {F_mul_a, F_mul_b}}},
        {SHARED_SIGNALS, [14] = SIG_immediate_b | SIG_ldvary, [23] = SIG_rot,
         [26] = RESERVED_SIGNAL, RESERVED_SIGNAL,
         [30] = RESERVED_SIGNAL, SIG_immediate_b | SIG_ldtmu}},
    [BY_NUMBERS] = {
        {{F_op_add, F_magic_add, F_waddr_add, {F_raddr_a, F_raddr_b}},
         {F_op_mul, F_magic_mul, F_waddr_mul, {F_raddr_c, F_raddr_d}}},
        {SHARED_SIGNALS, [14] = SIG_immediate_a, [23] = RESERVED_SIGNAL,
         [26] = ALSO_WITH_THRSW(SIG_ldtmu | SIG_wrtmuc),
         [30] = SIG_immediate_c, SIG_immediate_d}},
};
/* clang-format on */

bool qpu_has_field(enum qpu_encoding encoding, enum field field)
{
    return encoding == BY_SELECTORS ? field != F_raddr_c && field != F_raddr_d
                                    : field < F_mul_b || field > F_add_a;
}

bool decode_conditions(unsigned code, struct qpu_alu alu[2])
{
    uint8_t low = code & 15, kind = code >> 4 & 7;
    if (kind < 2) {
        alu[kind].flags = low;
    } else if (kind < 4) {
        alu[kind - 2].condition = IF_A + (low >> 2);
        alu[3 - kind].flags = low & 3;
    } else {
        alu[QPU_MUL].condition = IF_A + (kind & 3);
        *(low < FIRST_UPDATE ? &alu[QPU_ADD].condition : &alu[QPU_ADD].flags) =
            low < FIRST_UPDATE ? IF_A + low : low;
    }
    return code != 0x10;
}

/* Their codes plus 1; 0 for those that are of another kind. */
static const uint8_t AS_FLOAT[MODIFIER_COUNT] = {
    [ABSOLUTE] = 1,          [AS_IS] = 2, [LOW_HALF] = 3, [HIGH_HALF] = 4, [FROM_0_TO_1] = 5,
    [FROM_MINUS_1_TO_1] = 6, [FROM_0] = 7};
static const uint8_t AS_HALVES[MODIFIER_COUNT] = {[AS_IS] = 1, [FLOAT_TWICE] = 2, 3, 4, 5};
static const uint8_t AS_INTEGER[MODIFIER_COUNT] = {[AS_IS] = 1, [LOW_UNSIGNED] = 2, 3, 4, 5};

bool op_bits_of(enum qpu_encoding encoding, const struct qpu_alu *alu, struct op_bits *bits)
{
    const struct op_encoding *row = &qpu_rows[alu->op].in[encoding];
    unsigned p = alu->result.modifier, first = alu->source[0].modifier,
             second = alu->source[1].modifier;
    unsigned ua = AS_FLOAT[first] - 1U, ub = AS_FLOAT[second] - 1U, *b = &bits->operand[1];
    bool packs = p <= HIGH_HALF, unpacks = ua < 4 && ub < 4, unpacks_one = unpacks && !second;
    *bits = (struct op_bits){row->opcode, {row->a, row->b}};
    switch (row->form) {
    case FORM_LACKING: return false;
    case FORM_FLOAT: bits->opcode += 16 * p + 4 * ua + ub; return packs && unpacks;
    case FORM_COMPARE: bits->opcode += 4 * ua + ub; return !p && unpacks;
    case FORM_PACK: bits->opcode += 4 * ua + ub; return !p && unpacks && ua && ub;
    case FORM_HALVES:
        bits->opcode += AS_HALVES[first] - 1U;
        return !p && AS_HALVES[first] && !second;
    case FORM_TO_INT:
    case FORM_ROUND:
        *bits = (struct op_bits){row->opcode + 4 * ua, {0, row->b + p}};
        return (row->form == FORM_ROUND ? packs : !p) && unpacks_one && ua;
    case FORM_TO_INT_B: *b += 4 * ua; return !p && unpacks_one && ua;
    case FORM_ROUND_B: *b += 4 * ua + p; return packs && unpacks_one && ua;
    case FORM_FROM_INT: *b += p; return packs && !first && !second;
    case FORM_FMOV:
        *bits = (struct op_bits){row->opcode + p / 2, {0, p % 2 * 4 + ua}};
        return packs && unpacks_one;
    case FORM_FMOV_B: *b += 4 * ua + p; return packs && AS_FLOAT[first] && !second;
    case FORM_MOV_B: *b += 4 * (AS_INTEGER[first] - 1U); return !p && AS_INTEGER[first] && !second;
    default: return !p && !first && !second;
    }
}
