#include "target/v3d/isa/fields.h"

#include <pthread.h>

/* What an opcode means, by the fields that may extend it: both selectors, or the second rf number.
 */
enum { OPCODES = 256, EXTENSIONS = 64 };

struct opcode_meaning {
    uint8_t op_plus_1, result, source[2];
};

static struct opcode_meaning meanings[ENCODING_COUNT][2][OPCODES][EXTENSIONS];

static unsigned extension_of(enum qpu_encoding encoding, unsigned a, unsigned b)
{
    return encoding == BY_SELECTORS ? b * 8 + a : b;
}

static void enter_meaning(enum qpu_encoding encoding, const struct qpu_alu *alu)
{
    struct op_bits bits;
    if (!op_bits_of(encoding, alu, &bits))
        return;
    unsigned sources = qpu_source_count(alu->op),
             free = extension_of(encoding, sources > 0 ? 7 : 0, sources > 1 ? EXTENSIONS - 1 : 0),
             fixed = extension_of(encoding, bits.operand[0], bits.operand[1]);
    struct opcode_meaning *row = meanings[encoding][qpu_rows[alu->op].unit][bits.opcode];
    for (unsigned extension = 0; extension < EXTENSIONS; extension++)
        if (!((extension ^ fixed) & ~free) && !row[extension].op_plus_1)
            row[extension] =
                (struct opcode_meaning){alu->op + 1,
                                        alu->result.modifier,
                                        {alu->source[0].modifier, alu->source[1].modifier}};
}

/* Encodes each op with all modifiers that there are. */
static void list_meanings(void)
{
    enum { PACKS = HIGH_HALF + 1, SECOND_UNPACKS = ABSOLUTE + 1 };
    for (enum qpu_encoding encoding = 0; encoding < ENCODING_COUNT; encoding++)
        for (enum qpu_op op = 0; op < QPU_OP_COUNT; op++)
            for (unsigned i = 0; i < PACKS * SECOND_UNPACKS * MODIFIER_COUNT; i++) {
                struct qpu_alu alu = {(uint8_t)op, .result.modifier = (uint8_t)(i % PACKS)};
                alu.source[1].modifier = i / PACKS % SECOND_UNPACKS;
                alu.source[0].modifier = (uint8_t)(i / PACKS / SECOND_UNPACKS);
                enter_meaning(encoding, &alu);
            }
}

struct qpu_inst qpu_blank(void)
{
    return (struct qpu_inst){
        QPU_ALU, {{QPU_nop, .result = {AT_NOTHING}}, {QPU_mul_nop, .result = {AT_NOTHING}}}};
}

bool qpu_has_place(const struct v3d_version *version, unsigned place)
{
#define AS_CASE(name, address, is_graphics) case AT_##name:
    if ((place >= AT_R0 && place <= AT_R4) || (place >= AT_recip && place <= AT_rsqrt2))
        return version->has_accumulators;
    switch (place) {
        QPU_PERIPHERALS(AS_CASE)
        return true;
    default: return place <= AT_NOTHING || (place >= AT_IMMEDIATE && place < AT_END);
    }
}

static uint8_t selected_place(uint64_t word, unsigned selector, unsigned signals)
{
    if (selector < SELECT_A)
        return (uint8_t)(AT_R0 + selector);
    if (selector == SELECT_A)
        return field_of(word, F_raddr_a);
    return field_of(word, F_raddr_b) + (signals & (SIG_immediate_b | SIG_rot) ? AT_IMMEDIATE : 0);
}

/* Which of those that share an opcode. */
static enum qpu_op tell_apart(enum qpu_op op, uint64_t word, struct op_bits bits,
                              unsigned immediates)
{
    unsigned waddr = field_of(word, F_waddr_add);
    if (op == QPU_fadd || op == QPU_fmin)
        return op + is_out_of_order(bits, immediates);
    if (op == QPU_nop42)
        return bits.operand[0] == qpu_rows[op].in[BY_NUMBERS].a ? op : QPU_OP_COUNT;
    if (op == QPU_stvpmv)
        return waddr <= QPU_stvpmp - QPU_stvpmv ? op + waddr : QPU_OP_COUNT;
    return op + (op >= QPU_ldvpmv_in && op <= QPU_ldvpmg_in && field_of(word, F_magic_add));
}

static bool decode_unit(const struct v3d_version *version, struct qpu_inst *inst,
                        enum qpu_unit unit, uint64_t word)
{
    enum qpu_encoding encoding = version->encoding;
    const struct unit_fields *fields = &qpu_encodings[encoding].units[unit];
    struct op_bits bits = {
        field_of(word, fields->op),
        {field_of(word, fields->operand[0]), field_of(word, fields->operand[1])}};
    struct opcode_meaning meaning =
        meanings[encoding][unit][bits.opcode]
                [extension_of(encoding, bits.operand[0], bits.operand[1])];
    enum qpu_op op = meaning.op_plus_1 ? tell_apart(meaning.op_plus_1 - 1U, word, bits,
                                                    encoding == BY_NUMBERS ? inst->signals : 0)
                                       : QPU_OP_COUNT;
    if (op == QPU_OP_COUNT)
        return false;

    struct qpu_alu *alu = &inst->alu[unit];
    bool is_magic = field_of(word, fields->magic) && (op < QPU_ldvpmv_in || op > QPU_ldvpmg_out);
    alu->op = (uint8_t)op;
    if (qpu_has_result(op))
        alu->result = (struct qpu_operand){field_of(word, fields->waddr) + (is_magic ? AT_R0 : 0),
                                           meaning.result};
    for (unsigned i = 0; i < qpu_source_count(op); i++) {
        unsigned number =
            bits.operand[i] + (inst->signals & immediate_signal(unit, i) ? AT_IMMEDIATE : 0);
        alu->source[i] = (struct qpu_operand){
            encoding == BY_NUMBERS ? (uint8_t)number
                                   : selected_place(word, bits.operand[i], inst->signals),
            meaning.source[i]};
    }
    return qpu_has_place(version, alu->result.place) && alu->source[0].place < AT_END &&
           alu->source[1].place < AT_END;
}

static uint16_t signals_of(const struct v3d_version *version, uint64_t word)
{
    return qpu_encodings[version->encoding].signal_codes[field_of(word, F_sig)];
}

static bool decode_alu(const struct v3d_version *version, struct qpu_inst *inst, uint64_t word)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_meanings);
    inst->signals = signals_of(version, word);
    inst->spread_place = version->has_accumulators ? AT_R5 : 0;
    if (inst->signals & SIG_rot)
        inst->rotation = field_of(word, F_raddr_b);
    if (inst->signals & SIGS_WITH_PLACE)
        inst->signal_place = field_of(word, F_cond);
    else if (!decode_conditions(field_of(word, F_cond), inst->alu))
        return false;
    return inst->signals != RESERVED_SIGNAL && inst->rotation < 2 * QPU_LANES &&
           qpu_has_place(version, inst->signal_place) &&
           decode_unit(version, inst, QPU_ADD, word) && decode_unit(version, inst, QPU_MUL, word);
}

static bool decode_branch(struct qpu_branch *branch, uint64_t word)
{
    bool moves_uniforms = field_of(word, F_ub);
    *branch = (struct qpu_branch){field_of(word, F_test),
                                  field_of(word, F_msfign),
                                  field_of(word, F_bdi),
                                  moves_uniforms ? field_of(word, F_bdu) : 0,
                                  .moves_uniforms = moves_uniforms,
                                  field_of(word, F_link)};
    if (branch->target == TO_REGISTER || branch->uniform_target == TO_REGISTER)
        branch->reg = field_of(word, F_reg);
    if (branch->target <= TO_RELATIVE)
        branch->offset = (uint32_t)field_of(word, F_offset_high) << 24 |
                         (uint32_t)(word >> qpu_fields[F_offset_low].low &
                                    low_bits(qpu_fields[F_offset_low].width))
                             << 3;
    return branch->test != 1 && branch->ignoring != 3 && branch->uniform_target <= TO_REGISTER;
}

struct qpu_inst qpu_decode(const struct v3d_version *version, uint64_t word)
{
    struct qpu_inst inst = qpu_blank();
    if (field_of(word, F_kind) == BRANCH_KIND)
        inst.kind = QPU_BRANCH;
    if (inst.kind == QPU_BRANCH ? decode_branch(&inst.branch, word)
                                : decode_alu(version, &inst, word))
        return inst;
    inst = qpu_blank();
    inst.kind = QPU_INVALID;
    return inst;
}

struct qpu_inst qpu_decode_control(const struct v3d_version *version, uint64_t word)
{
    if (!field_of(word, F_op_mul))
        return field_of(word, F_kind) == BRANCH_KIND ? qpu_decode(version, word)
                                                     : (struct qpu_inst){QPU_INVALID};
    unsigned signals = signals_of(version, word);
    return (struct qpu_inst){signals == RESERVED_SIGNAL ? QPU_INVALID : QPU_ALU,
                             .signals = (uint16_t)signals};
}

bool qpu_reads(const struct qpu_inst *inst, unsigned first, unsigned last)
{
    for (const struct qpu_alu *alu = inst->alu; alu < inst->alu + 2; alu++)
        for (unsigned i = 0; i < qpu_source_count(alu->op); i++)
            if (alu->source[i].place - first <= last - first)
                return true;
    return false;
}

static bool names_result(const struct qpu_inst *inst, unsigned first, unsigned last)
{
    return inst->alu[QPU_ADD].result.place - first <= last - first ||
           inst->alu[QPU_MUL].result.place - first <= last - first ||
           (inst->signals & SIGS_WITH_PLACE && inst->signal_place - first <= last - first);
}

bool qpu_writes(const struct qpu_inst *inst, unsigned first, unsigned last)
{
    return names_result(inst, first, last) ||
           (inst->spread_place - first <= last - first &&
            (inst->signals & (SIG_ldunif | SIG_ldunifa) || names_result(inst, AT_R5, AT_R5) ||
             names_result(inst, AT_r5rep, AT_r5rep)));
}

const char *qpu_graphics_part(const struct qpu_inst *inst)
{
#define AS_PERIPHERAL(name, address, is_graphics) {is_graphics ? #name : NULL, AT_##name},
    static const struct {
        const char *name;
        unsigned place;
    } PERIPHERALS[] = {QPU_PERIPHERALS(AS_PERIPHERAL)};
    for (unsigned unit = 0; unit < 2; unit++)
        if (qpu_rows[inst->alu[unit].op].result == IS_GRAPHICS)
            return qpu_rows[inst->alu[unit].op].name;
    for (size_t i = 0; i < COUNT_OF(PERIPHERALS); i++)
        if (PERIPHERALS[i].name && qpu_writes(inst, PERIPHERALS[i].place, PERIPHERALS[i].place))
            return PERIPHERALS[i].name;
    unsigned signals = inst->signals;
    return signals & SIG_ldvary   ? "ldvary"
           : signals & SIG_ldtlb  ? "ldtlb"
           : signals & SIG_ldtlbu ? "ldtlbu"
           : signals & SIG_ucb    ? "ucb"
                                  : NULL;
}
