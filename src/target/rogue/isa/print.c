/* A group on one line, in the words of Mesa's listings. */
#include "target/rogue/isa/isa.h"

#include <stdio.h>

#define AS_WORDS(name, words) words,
static const char *const FIELD_WORDS[] = {USC_FIELDS(AS_WORDS)};

void usc_name_operand(struct usc_operand operand, char name[16])
{
    static const char *const BANKS[] = {"sr", "r", "vi", "cf", "sh", "idx", "po", "?"};
    static const char *const INDEXES[] = {"", "[idx0]", "[idx1]"};
    snprintf(name, 16, "%s%u%s", usc_constant(operand, &(uint32_t){0}) ? "sc" : BANKS[operand.bank],
             operand.number, INDEXES[operand.index]);
}

static void print_operand(const char *before, struct usc_operand operand, struct bytes *out)
{
    char name[16];
    usc_name_operand(operand, name);
    bytes_printf(out, "%s%s", before, name);
}

static void print_field(const char *words, uint32_t value, struct bytes *out)
{
    if (strchr(words, '|')) {
        for (; value && words; value--)
            words = (words = strchr(words, '|')) ? words + 1 : NULL;
        words = words ? words : "?";
        int length = (int)strcspn(words, "|");
        bytes_printf(out, "%s%.*s", length ? "." : "", length, words);
    } else if (strchr(words, '=')) {
        bytes_printf(out, ".%s%u", words, value);
    } else if (value && words[0]) {
        bytes_printf(out, ".%s", words);
    }
}

static void print_modifiers(struct usc_op op, struct bytes *out)
{
    for (const struct usc_bits *part = usc_rows[op.code].fields; part->width; part++)
        if (!part->shift && (part->field != FIELD_BYTES || FIELD(op, BYTES) % 15))
            print_field(FIELD_WORDS[part->field],
                        part->field == FIELD_BURST ? usc_burst(op) : usc_field(op, part->field),
                        out);
}

static void print_op(const struct usc_group *group, enum usc_phase phase, struct bytes *out)
{
    struct usc_op op = group->ops[phase];
    bytes_append_text(out, usc_rows[op.code].name);
    print_modifiers(op, out);
    for (unsigned i = 0; i < usc_rows[op.code].sources; i++) {
        print_operand(i ? ", " : " ", group->sources[3 * phase + i], out);
        bytes_printf(out, "%s%s%s", usc_field(op, FIELD_FLOOR0 + i) ? ".flr" : "",
                     usc_field(op, FIELD_ABS0 + i) ? ".abs" : "",
                     usc_field(op, FIELD_NEG0 + i) ? ".neg" : "");
    }
    if (op.code == USC_bbyp16 || op.code == USC_bbyp32)
        bytes_printf(out, " 0x%x", FIELD(op, IMMEDIATE));
    if (op.code == USC_br)
        bytes_printf(out, " 0x%04x", usc_branch_target(group));
}

/* Those that no op has shown. A source that is left out is the constant 0. */
static void print_sources(const struct usc_group *group, struct bytes *out)
{
    for (unsigned i = 0; group->has_operands && i < USC_SOURCES; i++) {
        struct usc_operand source = group->sources[i];
        if (i % 3 >= usc_rows[group->ops[i / 3].code].sources &&
            (source.bank != BANK_SPECIAL || source.number)) {
            bytes_printf(out, " s%u", i);
            print_operand("=", source, out);
        }
    }
}

/* Only where the results are not just those of the phases. */
static void print_flow(const struct usc_group *group, struct bytes *out)
{
    static const char *const FLOWS[] = {"ft0", "ft1", "ft2", "fte"};
    const struct usc_op *ops = group->ops;
    bool has_last = ops[PHASE_PACK].code || ops[PHASE_TEST].code || ops[PHASE_MOVE].code;
    if (group->unit != UNIT_MAIN || (!has_last && !ops[PHASE_1].code))
        return;
    const bool shows[] = {false,
                          ops[PHASE_TEST].code,
                          ops[PHASE_TEST].code,
                          ops[PHASE_PACK].code,
                          group->writes[0],
                          group->writes[1]};
    bytes_printf(out, " is0=s%u", group->flow[0]);
    for (unsigned i = 1; i < COUNT_OF(shows); i++)
        if (shows[i])
            bytes_printf(out, " is%u=%s", i, FLOWS[group->flow[i]]);
}

void usc_print(const struct usc_group *group, struct bytes *out)
{
    static const char *const CONDITIONS[] = {"", "if(p0) ", "(ignorepe) ", "if(!p0) "};
    bytes_printf(out, "%04x: %s", group->offset, CONDITIONS[group->condition]);
    if (group->repeats > 1)
        bytes_printf(out, "repeat %u ", group->repeats);
    for (unsigned i = 0; i < 2; i++)
        if (group->writes[i])
            print_operand(!i ? "" : group->writes[0] ? ", " : "_, ", group->results[i], out);
    const char *before = group->writes[0] || group->writes[1] ? " = " : "";
    for (enum usc_phase phase = 0; phase < PHASE_COUNT; phase++)
        if (group->ops[phase].code) {
            bytes_append_text(out, before);
            print_op(group, phase, out);
            before = "; ";
        }
    print_sources(group, out);
    print_flow(group, out);
    bytes_printf(out, "%s%s", group->is_atomic ? " atom" : "", group->ends ? " end" : "");
}
