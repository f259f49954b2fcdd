/* The assembler. It goes through the text twice, the first time only for the labels. */
#include "base/array.h"
#include "base/text.h"
#include "target/v3d/isa/fields.h"
#include "target/v3d/isa/syntax.h"

#include <errno.h>

struct token {
    const char *start;
    size_t length;
};

struct label {
    struct token name;
    uint32_t address;
};

struct assembler {
    const struct v3d_version *version;
    const char *at;     /* the next character */
    const char *blamed; /* the last token */
    uint32_t address;
    bool knows_labels;
    ARRAY(struct label) labels;
    struct diag diag;
};

#define REJECT(as, ...) FAIL(&(as)->diag, __VA_ARGS__)
#define QUOTED(token) (int)MIN((token).length, 40U), (token).start

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static void skip_blanks(struct assembler *as)
{
    as->at += strspn(as->at, " \t");
    if (*as->at == '#' || starts_with(as->at, "//"))
        as->at += strcspn(as->at, "\n");
}

static bool accept(struct assembler *as, const char *text)
{
    skip_blanks(as);
    bool found = starts_with(as->at, text);
    as->at += found ? strlen(text) : 0;
    return found;
}

/* A name or a whole number; empty if neither is next. */
static struct token next_word(struct assembler *as)
{
    skip_blanks(as);
    as->blamed = as->at;
    as->at += *as->at == '-';
    as->at += strspn(as->at, LETTERS DIGITS);
    return (struct token){as->blamed, (size_t)(as->at - as->blamed)};
}

static bool expect(struct assembler *as, const char *text)
{
    skip_blanks(as);
    as->blamed = as->at;
    return accept(as, text) || REJECT(as, "expected '%s'", text);
}

static bool is(struct token token, const char *text)
{
    return text && strlen(text) == token.length && memcmp(token.start, text, token.length) == 0;
}

/* Its index, or the count. */
static uint8_t look_up(struct token token, const char *const *names, unsigned count)
{
    uint8_t index = 0;
    while (index < count && !is(token, names[index]))
        index++;
    return index;
}

static bool is_number(struct token token, uint64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoull(token.start, &end, memchr(token.start, 'x', token.length) ? 16 : 10);
    return token.length && end == token.start + token.length && !errno;
}

static bool is_rf(struct token token, uint8_t *reg)
{
    uint64_t number = 0;
    bool found = starts_with(token.start, "rf") &&
                 is_number((struct token){token.start + 2, token.length - 2}, &number) &&
                 number < AT_R0;
    *reg = found ? (uint8_t)number : *reg;
    return found;
}

/* An integer, the bits of a float, or a float with a point. */
static bool parse_immediate(struct assembler *as, struct token token, uint64_t value,
                            uint8_t *place)
{
    if (*as->at == '.' && is_digit(as->at[1])) {
        as->at += 1 + strspn(as->at + 1, DIGITS);
        token.length = (size_t)(as->at - token.start);
        char text[32] = "";
        double real = -1;
        memcpy(text, token.start, MIN(token.length, sizeof text - 1));
        value = text_to_real(text, &real) && real == (float)real
                    ? __builtin_bit_cast(uint32_t, (float)real)
                    : INT32_MAX;
    }
    for (*place = AT_IMMEDIATE; *place < AT_END; ++*place)
        if (value == (uint64_t)(int32_t)qpu_immediate(*place - AT_IMMEDIATE))
            return true;
    return REJECT(as, "%.*s is no small immediate: those are -16 to 15, and the floats 2^-8 to 2^7",
                  QUOTED(token));
}

static bool parse_place(struct assembler *as, uint8_t *place)
{
    struct token token = next_word(as);
    uint64_t value;
    if (is_number(token, &value))
        return parse_immediate(as, token, value, place);
    if (is_rf(token, place))
        return true;
    for (*place = AT_R0; *place < AT_IMMEDIATE; ++*place)
        if (is(token, qpu_place_name(as->version, *place)))
            return true;
    return REJECT(as, "expected a register of %s, not '%.*s'", as->version->title, QUOTED(token));
}

static bool parse_operand(struct assembler *as, struct qpu_operand *operand)
{
    if (!parse_place(as, &operand->place))
        return false;
    if (!accept(as, "."))
        return true;
    struct token token = next_word(as);
    operand->modifier = look_up(token, qpu_modifier_names, MODIFIER_COUNT);
    return operand->modifier < MODIFIER_COUNT ||
           REJECT(as, "unknown modifier '%.*s'", QUOTED(token));
}

static bool parse_suffix(struct assembler *as, struct qpu_alu *alu)
{
    struct token token = next_word(as);
    uint8_t condition = look_up(token, qpu_condition_names, CONDITION_COUNT),
            flags = look_up(token, qpu_flag_names, FLAG_WRITES);
    if (condition < CONDITION_COUNT && !alu->condition)
        alu->condition = condition;
    else if (flags < FLAG_WRITES && !alu->flags)
        alu->flags = flags;
    else
        return REJECT(as, "expected one condition or flag write, such as ifa or pushz, not '%.*s'",
                      QUOTED(token));
    return true;
}

static bool parse_alu(struct assembler *as, enum qpu_op op, struct qpu_alu *alu)
{
    alu->op = (uint8_t)op;
    while (accept(as, "."))
        if (!parse_suffix(as, alu))
            return false;
    struct qpu_operand *operands[] = {&alu->result, &alu->source[0], &alu->source[1]};
    for (unsigned first = !qpu_has_result(op), i = first;
         i < COUNT_OF(operands) && i <= qpu_source_count(op); i++)
        if ((i > first && !expect(as, ",")) || !parse_operand(as, operands[i]))
            return false;
    return true;
}

static bool parse_signal(struct assembler *as, unsigned signal, struct qpu_inst *inst)
{
    if (inst->signals & signal)
        return REJECT(as, "this signal is given twice");
    inst->signals |= signal;
    if (signal & SIGS_WITH_PLACE)
        return expect(as, ".") && parse_place(as, &inst->signal_place) &&
               (inst->signal_place < AT_IMMEDIATE || REJECT(as, "a number cannot be written to"));
    uint8_t place = AT_R5;
    if (signal == SIG_rot && !parse_place(as, &place))
        return false;
    inst->rotation = place == AT_R5 ? inst->rotation : place - AT_IMMEDIATE;
    return place == AT_R5 || (place > AT_IMMEDIATE && inst->rotation < 2 * QPU_LANES) ||
           REJECT(as, "rotate by r5, or by -16 to 15 but not 0");
}

static bool reject_name(struct assembler *as, struct token token)
{
    char word[32] = "";
    struct spelling spelling = {.word =
                                    memcpy(word, token.start, MIN(token.length, sizeof word - 1))};
    bool is_foreign = false;
    for (enum qpu_op op = 0; op < QPU_OP_COUNT; op++) {
        if (is(token, qpu_rows[op].name) && qpu_has_op(as->version, op))
            return REJECT(
                as, "no unit is left for %s: the add unit's op comes first, then the mul unit's",
                word);
        is_foreign |= is(token, qpu_rows[op].name);
        spelling_offer(&spelling, qpu_rows[op].name);
    }
    if (is_foreign)
        return REJECT(as, "%s has no %s; another --machine has", as->version->title, word);
    for (unsigned i = 0; i < SIGNAL_COUNT; i++)
        spelling_offer(&spelling, qpu_signal_names[i]);
    return token.length ? REJECT(as, "unknown instruction '%s'%s", word, spelling.hint)
                        : REJECT(as, "expected an instruction");
}

/* An op goes to the first unit left that has it. Units that are left out get a nop. */
static bool parse_parts(struct assembler *as, struct token token, struct qpu_inst *inst)
{
    for (unsigned unit = 0;; token = next_word(as)) {
        enum qpu_op op = 0;
        while (op < QPU_OP_COUNT && (qpu_rows[op].unit < unit || !qpu_has_op(as->version, op) ||
                                     !is(token, qpu_rows[op].name)))
            op++;
        unsigned signal = look_up(token, qpu_signal_names, SIGNAL_COUNT);
        if (op < QPU_OP_COUNT)
            unit = qpu_rows[op].unit + 1;
        if (!(op < QPU_OP_COUNT       ? parse_alu(as, op, &inst->alu[unit - 1])
              : signal < SIGNAL_COUNT ? parse_signal(as, 1U << signal, inst)
                                      : reject_name(as, token)))
            return false;
        if (!accept(as, ";"))
            return true;
    }
}

static const struct label *find_label(const struct assembler *as, struct token name)
{
    EACH (label, as->labels)
        if (label->name.length == name.length &&
            memcmp(label->name.start, name.start, name.length) == 0)
            return label;
    return NULL;
}

static bool parse_target(struct assembler *as, struct qpu_branch *branch)
{
    bool is_absolute = accept(as, "zero_addr+");
    struct token token = next_word(as);
    uint64_t value;
    branch->target = is_absolute                  ? TO_ABSOLUTE
                     : is(token, "lri")           ? TO_LINK
                     : is_rf(token, &branch->reg) ? TO_REGISTER
                                                  : TO_RELATIVE;
    if (branch->target > TO_RELATIVE)
        return true;
    if (is_number(token, &value)) {
        branch->offset = (uint32_t)value;
        return value + (UINT64_C(1) << 31) < UINT64_C(3) << 31 ||
               REJECT(as, "this does not fit 32 bits");
    }
    const struct label *label = is_absolute ? NULL : find_label(as, token);
    branch->offset = label ? label->address - as->address - (1 + BRANCH_SLOTS) * QPU_INST_SIZE : 0;
    return label || !as->knows_labels || REJECT(as, "there is no label '%.*s'", QUOTED(token));
}

static bool parse_uniform_target(struct assembler *as, struct qpu_branch *branch)
{
    uint8_t reg = branch->reg;
    branch->uniform_target = accept(as, "a:unif")   ? TO_ABSOLUTE
                             : accept(as, "r:unif") ? TO_RELATIVE
                             : accept(as, "lri")    ? TO_LINK
                                                    : TO_REGISTER;
    if (branch->uniform_target == TO_REGISTER && !is_rf(next_word(as), &branch->reg))
        return REJECT(as, "expected a:unif, r:unif, lri or an rf register");
    return branch->target != TO_REGISTER || reg == branch->reg ||
           REJECT(as, "a branch can read only one register");
}

/* Takes a final p or q off a word. */
static uint8_t cut_ignoring(struct token *token)
{
    int last = token->length ? (unsigned char)token->start[token->length - 1] : 0;
    uint8_t ignoring = last == 'p' ? 1 : last == 'q' ? 2 : 0;
    token->length -= ignoring != 0;
    return ignoring;
}

static bool parse_branch(struct assembler *as, struct qpu_branch *branch)
{
    if (accept(as, ".")) {
        struct token token = next_word(as);
        branch->ignoring = cut_ignoring(&token);
        branch->test = look_up(token, qpu_test_names, COUNT_OF(qpu_test_names));
        if (branch->test == COUNT_OF(qpu_test_names))
            return REJECT(as, "expected a0, na0, alla, allna, anya or anyna");
    }
    if (!parse_target(as, branch) ||
        (branch->moves_uniforms && !(expect(as, ",") && parse_uniform_target(as, branch))))
        return false;
    branch->links = accept(as, ";");
    return !branch->links || expect(as, "link");
}

/* Fields in braces choose among the encodings of an instruction, and may not change what it is. */
static bool parse_fields(struct assembler *as, uint64_t *word)
{
    uint64_t usual = *word, value;
    while (!accept(as, "}")) {
        struct token token = next_word(as);
        enum field field = 0;
        while (field < FIELD_COUNT && !is(token, qpu_fields[field].name))
            field++;
        if (field == FIELD_COUNT || !accept(as, "=") || !is_number(next_word(as), &value) ||
            value >> qpu_fields[field].width)
            return REJECT(as, "expected FIELD=NUMBER as `heddle dis` writes it, or '}'");
        set_field(word, field, value);
    }
    struct qpu_inst inst = qpu_decode(as->version, *word);
    return (inst.kind != QPU_INVALID && qpu_encode(as->version, &inst, &value, &as->diag) &&
            value == usual) ||
           REJECT(as, "the fields in braces would change the instruction; leave them out");
}

static bool parse_instruction(struct assembler *as, struct token token, uint64_t *word)
{
    if (!token.length && accept(as, ".quad"))
        return is_number(next_word(as), word) || REJECT(as, "expected a number of 64 bits");
    struct qpu_inst inst = qpu_blank();
    struct token stem = token;
    uint8_t ignoring = cut_ignoring(&stem);
    if (is(stem, "b") || is(stem, "bu")) {
        inst.kind = QPU_BRANCH;
        inst.branch = (struct qpu_branch){.ignoring = ignoring, .moves_uniforms = is(stem, "bu")};
    }
    if (!(inst.kind == QPU_BRANCH ? parse_branch(as, &inst.branch) : parse_parts(as, token, &inst)))
        return false;
    as->blamed = token.start;
    return qpu_encode(as->version, &inst, word, &as->diag) &&
           (!accept(as, "{") || parse_fields(as, word));
}

static bool define_label(struct assembler *as, struct token name)
{
    if (as->knows_labels)
        return true;
    if (find_label(as, name) || is_digit(*name.start))
        return REJECT(as, "the label '%.*s' is there already, or starts with a digit",
                      QUOTED(name));
    return ARRAY_PUSH(as->labels, (struct label){name, as->address}) || FAIL_NO_MEMORY(&as->diag);
}

static bool parse_line(struct assembler *as, struct bytes *code)
{
    struct token token = next_word(as);
    for (; token.length && accept(as, ":"); token = next_word(as))
        if (!define_label(as, token))
            return false;
    if (token.length || (*as->at && *as->at != '\n')) {
        uint64_t word;
        if (!parse_instruction(as, token, &word))
            return false;
        bytes_append(code, &word, as->knows_labels ? sizeof word : 0);
        as->address += QPU_INST_SIZE;
    }
    skip_blanks(as);
    as->blamed = as->at;
    return !*as->at || accept(as, "\n") || REJECT(as, "expected ';' or the end of the line");
}

static void explain(const struct assembler *as, const char *path, const char *text,
                    struct bytes *error)
{
    unsigned line = 1;
    const char *start = text;
    for (const char *c = text; c < as->blamed; c++)
        if (*c == '\n') {
            line++;
            start = c + 1;
        }
    uint32_t column = (uint32_t)(as->blamed - start) + 1;
    struct bytes quoted = {0};
    bytes_append(&quoted, start, strcspn(start, "\n"));
    bytes_printf(error, "%s:%u:%u: error: %s\n", path, line, column, as->diag.message);
    text_quote(bytes_text(&quoted), column, error);
    bytes_free(&quoted);
}

bool qpu_assemble(const struct v3d_version *version, const char *path, const char *text,
                  struct bytes *code, struct bytes *error)
{
    struct assembler as = {0};
    struct bytes plain = {0};
    text_normalize(text, &plain);
    text = bytes_text(&plain);
    bool is_valid = true;
    for (int pass = 0; pass < 2 && is_valid; pass++) {
        as = (struct assembler){version, text, .knows_labels = pass, .labels = as.labels};
        while (is_valid && *as.at)
            is_valid = parse_line(&as, code);
    }
    if (!is_valid)
        explain(&as, path, text, error);
    code->failed |= plain.failed;
    bytes_free(&plain);
    ARRAY_FREE(as.labels);
    return is_valid;
}

uint32_t qpu_line_at(const struct v3d_version *version, const char *text, uint32_t offset)
{
    struct bytes plain = {0}, unused = {0};
    text_normalize(text, &plain);
    struct assembler as = {version, bytes_text(&plain)};
    uint32_t line = 0;
    while (as.address <= offset && *as.at && parse_line(&as, &unused))
        line++;
    bytes_free(&plain);
    bytes_free(&unused);
    ARRAY_FREE(as.labels);
    return as.address > offset ? line : 0;
}
