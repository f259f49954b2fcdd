#include "target/v3d/isa/fields.h"
#include "target/v3d/isa/syntax.h"

#include <inttypes.h>

const char *const qpu_modifier_names[MODIFIER_COUNT] = {
    NULL, "l", "h", "abs", "ff", "ll", "hh", "swp", "sat", "nsat", "max0", "ul", "uh", "il", "ih"};
const char *const qpu_condition_names[CONDITION_COUNT] = {NULL, "ifa", "ifb", "ifna", "ifnb"};
const char *const qpu_flag_names[FLAG_WRITES] = {
    NULL,   "pushz", "pushn", "pushc", "andz", "andnz", "nornz", "norz",
    "andn", "andnn", "nornn", "norn",  "andc", "andnc", "nornc", "norc"};
const char *const qpu_test_names[8] = {NULL, NULL, "a0", "na0", "alla", "anyna", "anya", "allna"};
#define AS_NAME(name) #name,
const char *const qpu_signal_names[SIGNAL_COUNT] = {QPU_SIGNALS(AS_NAME)};
#define AS_ENTRY(name, address, is_graphics) [AT_##name] = #name,
static const char *const PLACE_NAMES[AT_IMMEDIATE] = {
    [AT_R0] = "r0", "r1", "r2", "r3", "r4", "r5", [AT_NOTHING] = "-", QPU_PERIPHERALS(AS_ENTRY)};

const char *qpu_place_name(const struct v3d_version *version, unsigned place)
{
    if (!version->has_accumulators && (place == AT_R5 || place == AT_r5rep))
        return place == AT_R5 ? "quad" : "rep";
    return qpu_has_place(version, place) ? PLACE_NAMES[place] : NULL;
}

enum { MUL_COLUMN = 30, SIGNAL_COLUMN = 60 };

static void print_place(const struct v3d_version *version, unsigned place, struct bytes *out)
{
    if (place < AT_R0)
        bytes_printf(out, "rf%u", place);
    else if (place < AT_IMMEDIATE)
        bytes_append_text(out, qpu_place_name(version, place));
    else if (place < AT_IMMEDIATE + 32)
        bytes_printf(out, "%d", (int32_t)qpu_immediate(place - AT_IMMEDIATE));
    else
        bytes_printf(out, "0x%08x", qpu_immediate(place - AT_IMMEDIATE));
}

static void print_suffix(const char *name, struct bytes *out)
{
    if (name)
        bytes_printf(out, ".%s", name);
}

static void print_alu(const struct v3d_version *version, const struct qpu_alu *alu,
                      struct bytes *out)
{
    bytes_append_text(out, qpu_rows[alu->op].name);
    print_suffix(qpu_condition_names[alu->condition], out);
    print_suffix(qpu_flag_names[alu->flags], out);
    const struct qpu_operand operands[] = {alu->result, alu->source[0], alu->source[1]};
    for (unsigned first = !qpu_has_result(alu->op), i = first;
         i < COUNT_OF(operands) && i <= qpu_source_count(alu->op); i++) {
        bytes_append_text(out, i == first ? " " : ", ");
        print_place(version, operands[i].place, out);
        print_suffix(qpu_modifier_names[operands[i].modifier], out);
    }
}

static void print_branch(const struct qpu_branch *branch, struct bytes *out)
{
    static const char *const IGNORING[] = {"", "p", "q"}, *const UNIFORMS[] = {"a:unif", "r:unif",
                                                                               "lri"};
    bytes_append_text(out, branch->moves_uniforms ? "bu" : "b");
    print_suffix(qpu_test_names[branch->test], out);
    bytes_printf(out, "%s  ", IGNORING[branch->ignoring]);
    switch (branch->target) {
    case TO_ABSOLUTE: bytes_printf(out, "zero_addr+0x%08x", branch->offset); break;
    case TO_RELATIVE: bytes_printf(out, "%d", (int32_t)branch->offset); break;
    case TO_LINK: bytes_append_text(out, "lri"); break;
    default: bytes_printf(out, "rf%u", branch->reg);
    }
    if (branch->moves_uniforms && branch->uniform_target == TO_REGISTER)
        bytes_printf(out, ", rf%u", branch->reg);
    else if (branch->moves_uniforms)
        bytes_printf(out, ", %s", UNIFORMS[branch->uniform_target]);
    bytes_append_text(out, branch->links ? "; link" : "");
}

static void pad_to(size_t size, struct bytes *out)
{
    bytes_printf(out, "%*s", (int)(size - MIN(size, out->size)), "");
}

static void print_inst(const struct v3d_version *version, const struct qpu_inst *inst,
                       struct bytes *out)
{
    size_t start = out->size;
    if (inst->kind == QPU_BRANCH) {
        print_branch(&inst->branch, out);
        return;
    }
    print_alu(version, &inst->alu[QPU_ADD], out);
    pad_to(start + MUL_COLUMN, out);
    bytes_append_text(out, "; ");
    print_alu(version, &inst->alu[QPU_MUL], out);
    for (unsigned i = 0; i < SIGNAL_COUNT; i++) {
        if (!(inst->signals >> i & 1))
            continue;
        pad_to(start + SIGNAL_COLUMN, out);
        bytes_printf(out, "; %s", qpu_signal_names[i]);
        if (1 << i & (SIGS_WITH_PLACE | SIG_rot)) {
            bytes_append_text(out, 1 << i == SIG_rot ? " " : ".");
            print_place(version,
                        1 << i != SIG_rot ? inst->signal_place
                        : inst->rotation  ? AT_IMMEDIATE + inst->rotation
                                          : AT_R5,
                        out);
        }
    }
}

static void print_word(uint64_t word, struct bytes *out)
{
    bytes_printf(out, ".quad 0x%016" PRIx64, word);
}

void qpu_describe(const struct v3d_version *version, uint64_t word, struct bytes *out)
{
    struct qpu_inst inst = qpu_decode(version, word);
    if (inst.kind == QPU_INVALID)
        print_word(word, out);
    else
        print_inst(version, &inst, out);
}

void qpu_disassemble(const struct v3d_version *version, uint64_t word, struct bytes *out)
{
    struct qpu_inst inst = qpu_decode(version, word);
    uint64_t usual;
    if (inst.kind == QPU_INVALID || !qpu_encode(version, &inst, &usual, &(struct diag){0})) {
        print_word(word, out);
        return;
    }
    print_inst(version, &inst, out);
    const char *separator = " {";
    for (enum field field = inst.kind == QPU_ALU ? 0 : F_kind;
         field < (inst.kind == QPU_ALU ? F_kind : FIELD_COUNT); field++) {
        const struct field_info *info = &qpu_fields[field];
        if (qpu_has_field(version->encoding, field) &&
            (word ^ usual) >> info->low & low_bits(info->width)) {
            bytes_printf(out, "%s%s=%" PRIu64, separator, info->name,
                         word >> info->low & low_bits(info->width));
            separator = " ";
        }
    }
    bytes_append_text(out, word != usual ? "}" : "");
}
