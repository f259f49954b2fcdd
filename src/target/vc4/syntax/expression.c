/* Expressions, by precedence climbing. Unary operators bind more tightly than all others. */
#include "base/text.h"
#include "target/vc4/syntax/assembler.h"

#include <inttypes.h>
#include <stdio.h>

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static const char *skip_digits(const char *at)
{
    while (is_digit(*at))
        at++;
    return at;
}

static const char *end_of_real(const char *at)
{
    at = skip_digits(at);
    if (*at == '.')
        at = skip_digits(at + 1);
    if (*at != 'e' && *at != 'E')
        return at;
    const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
    return is_digit(*exponent) ? skip_digits(exponent) : at;
}

static bool read_real(struct assembler *as, struct value *value)
{
    struct bytes text = {0};
    bytes_append(&text, as->at, (size_t)(end_of_real(as->at) - as->at));
    as->at = end_of_real(as->at);
    *value = (struct value){A_FLOAT};
    bool is_real = text_to_real(bytes_text(&text), &value->real) && !vc4_word_at(as->at).length;
    bytes_free(&text);
    return is_real || vc4_fail(as, "this is no number");
}

static unsigned digit_value(char c)
{
    return is_digit(c) ? (unsigned)(c - '0') : (unsigned)((c | 0x20) - 'a' + 10);
}

/* vc4asm's manual has a leading zero mean octal, but vc4asm itself reads that as decimal. */
static bool read_whole_number(struct assembler *as, struct value *value)
{
    struct token word = vc4_take_word(as);
    int prefix = word.length > 2 && word.at[0] == '0' ? word.at[1] | 0x20 : 0;
    unsigned base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : 10;
    uint64_t number = 0;
    for (int i = base == 10 ? 0 : 2; i < word.length; i++)
        if (digit_value(word.at[i]) >= base || __builtin_mul_overflow(number, base, &number) ||
            __builtin_add_overflow(number, digit_value(word.at[i]), &number))
            return vc4_fail(as, "'%.*s' is no number of 64 bits", TOKEN(word));
    *value = integer_value((int64_t)number);
    return true;
}

/* vector = "[" lane ("," lane)*15 "]" */
static bool read_vector(struct assembler *as, struct value *value)
{
    *value = (struct value){A_VECTOR};
    for (unsigned lane = 0; lane < VC4_LANES; lane++) {
        int64_t x = 0;
        if (lane && !vc4_accept(as, ','))
            return vc4_fail_expecting(as, "a value for each of the 16 lanes");
        if (!vc4_read_integer(as, -2, 3, &x))
            return false;
        value->integer |= ((x & 1) | (x & 2) << 15) << lane;
        value->integer |= x < 0 ? HAS_NEGATIVE_LANE : x > 1 ? HAS_LARGE_LANE : 0;
    }
    if (value->integer & HAS_NEGATIVE_LANE && value->integer & HAS_LARGE_LANE)
        return vc4_fail(as, "the lanes of a vector are all from -2 to 1, or all from 0 to 3");
    return vc4_expect(as, ']');
}

static bool read_label(struct assembler *as, struct value *value)
{
    struct token label = vc4_label_at(strchr(as->at, ':') + 1);
    as->at = label.at + label.length;
    return label.length ? vc4_find_label(as, label, value)
                        : vc4_fail_expecting(as, "a label's name straight after the colon");
}

static bool fail_unknown(struct assembler *as, struct token word)
{
    char text[64], other[sizeof text];
    struct spelling spelling = {text};
    snprintf(text, sizeof text, "%.*s", TOKEN(word));
    for (uint32_t i = 0; i < as->names.count && !as->error.size; i++) {
        const struct name *name = &as->names.at[i];
        snprintf(other, sizeof other, "%s%.*s", name->last_label || name->next_label ? ":" : "",
                 TOKEN(name->token));
        if (*other == ':' || name->function.parameters || vc4_find_constant(as, name->token))
            spelling_offer(&spelling, other);
    }
    return vc4_fail(as, "'%s' is no register, and is not defined%s", text, spelling.hint);
}

static bool read_unary(struct assembler *as, struct value *value);

static bool apply_unary(struct assembler *as, const struct unary_operator *op, struct value *value)
{
    const char *start = as->frame->part;
    if (!read_unary(as, value))
        return false;
    as->frame->part = start;
    return vc4_check(as, vc4_apply_unary(op, value, &as->diag));
}

/* `exp` and `log` are registers unless an operand follows. */
static bool read_name(struct assembler *as, struct value *value)
{
    struct token word = vc4_take_word(as);
    const struct name *name = vc4_find_name(as, word);
    const struct constant *constant = vc4_find_constant(as, word);
    char next = vc4_peek(as);
    if (name && name->function.parameters && next == '(')
        return vc4_call_routine(as, word, name->function, value);
    if (constant) {
        *value = constant->value;
        return true;
    }
    bool has_operand = next == '(' || vc4_word_at(as->at).length;
    if (!has_operand && vc4_register_named(word, value))
        return true;
    const struct unary_operator *op = vc4_unary_named(word);
    return op ? apply_unary(as, op, value)
              : vc4_register_named(word, value) || fail_unknown(as, word);
}

/* A minus with nothing to negate is the register that is none. */
static bool read_sign(struct assembler *as, struct value *value)
{
    struct token sign = {as->at++, 1};
    char next = vc4_peek(as);
    if (*sign.at != '-' || !(strchr(",;)\n", next) || (next == '.' && !is_digit(as->at[1]))))
        return apply_unary(as, vc4_unary_named(sign), value);
    *value = (struct value){A_REGISTER, .reg = NO_REGISTER};
    return true;
}

static bool read_primary(struct assembler *as, struct value *value)
{
    char first = vc4_peek(as);
    as->frame->part = as->at;
    if (is_digit(first) || (first == '.' && is_digit(as->at[1])))
        return end_of_real(as->at) == skip_digits(as->at) ? read_whole_number(as, value)
                                                          : read_real(as, value);
    if (first == ':' || starts_with(as->at, "r:"))
        return read_label(as, value);
    if (vc4_word_at(as->at).length)
        return read_name(as, value);
    if (strchr("+-~!", first))
        return read_sign(as, value);
    if (vc4_accept(as, '('))
        return vc4_read_value(as, value) && vc4_expect(as, ')');
    return vc4_accept(as, '[') ? read_vector(as, value) : vc4_fail_expecting(as, "a value");
}

/* Any other extension belongs to the instruction. */
static bool read_packing(struct assembler *as, struct value *value)
{
    struct packing packing;
    if (value->kind != A_REGISTER || *as->at != '.' ||
        !vc4_packing_named(vc4_word_at(as->at + 1), &packing))
        return true;
    as->at += 1 + vc4_word_at(as->at + 1).length;
    if (is_packed(value->reg.packing))
        return vc4_fail(as, "this register has its packing already");
    value->reg.packing = packing;
    return true;
}

static bool read_unary(struct assembler *as, struct value *value)
{
    if (!vc4_descend(as))
        return false;
    bool is_read = vc4_spend(as, 1) && read_primary(as, value) && read_packing(as, value);
    as->depth--;
    return is_read;
}

static bool read_binary(struct assembler *as, unsigned least_precedence, struct value *value)
{
    if (!read_unary(as, value))
        return false;
    for (;;) {
        size_t length;
        unsigned precedence;
        struct value right;
        vc4_peek(as);
        const char *start = as->at;
        const struct binary_operator *op = vc4_binary_at(start, &length, &precedence);
        if (!op || precedence < least_precedence)
            return true;
        as->at += length;
        if (!read_binary(as, precedence + 1, &right))
            return false;
        as->frame->part = start;
        if (!vc4_check(as, vc4_apply_binary(op, value, right, &as->diag)))
            return false;
    }
}

bool vc4_read_value(struct assembler *as, struct value *value)
{
    vc4_peek(as);
    const char *start = as->at;
    if (!read_binary(as, 0, value))
        return false;
    as->frame->part = start;
    return true;
}

bool vc4_read_integer(struct assembler *as, int64_t least, int64_t most, int64_t *integer)
{
    struct value value;
    if (!vc4_read_value(as, &value))
        return false;
    if (value.kind != AN_INTEGER)
        return vc4_fail(as, "expected an integer, but this is %s", vc4_kind_name(value));
    *integer = value.integer;
    return (*integer >= least && *integer <= most) ||
           vc4_fail(as, "this is %" PRId64 ", and must be from %" PRId64 " to %" PRId64, *integer,
                    least, most);
}
