/* Values as GDB prints them. */
#include "base/text.h"
#include "tools/debug/value.h"

#include <inttypes.h>

/* With the fewest digits that tell it from its neighbours. */
static void format_real(const struct source_type *type, uint64_t bits, struct bytes *out)
{
    enum { LEAST_DIGITS = 6, MOST_DIGITS = 17 };
    struct bytes text = {0};
    for (int digits = type->size == 2 ? 4 : LEAST_DIGITS; digits <= MOST_DIGITS; digits++) {
        double read;
        bytes_clear(&text);
        bytes_printf(&text, "%.*g", digits, real_of(type, bits));
        if (!text_to_real(bytes_text(&text), &read) ||
            convert(type, scalar_type(TYPE_REAL, 8), __builtin_bit_cast(uint64_t, read)) == bits)
            break;
    }
    bytes_append_text(out, bytes_text(&text));
    bytes_free(&text);
}

static void format_binary(uint64_t bits, struct bytes *out)
{
    if (bits >> 1)
        format_binary(bits >> 1, out);
    bytes_append_text(out, bits & 1 ? "1" : "0");
}

/* Each format takes the bits as they are. */
void format_scalar(const struct source_type *type, uint64_t bits, char format, struct bytes *out)
{
    bits &= low_bits(type->size * 8);
    if (format == 'x' || (!format && type->kind == TYPE_POINTER))
        bytes_printf(out, "0x%" PRIx64, bits);
    else if (format == 't')
        format_binary(bits, out);
    else if ((format ? format == 'f' : type->kind == TYPE_REAL) &&
             scalar_type(TYPE_REAL, type->size)->size)
        format_real(scalar_type(TYPE_REAL, type->size), bits, out);
    else if (!format && type->kind == TYPE_BOOL && bits <= 1)
        bytes_append_text(out, bits ? "true" : "false");
    else if (format ? format == 'd' : type->kind == TYPE_SIGNED)
        bytes_printf(out, "%" PRId64, sign_extend(bits, type->size * 8));
    else
        bytes_printf(out, "%" PRIu64, bits);
}

struct formatter {
    const struct scope_of_lanes *scope;
    char format;
    unsigned parts_left;
    struct bytes *out;
};

static void format_any(struct formatter *f, struct value *value);

static struct member part_of(const struct source_type *type, uint64_t index)
{
    return type->kind == TYPE_STRUCT
               ? type->members.at[index]
               : (struct member){"", type->element, index * type->element->size * 8};
}

static void format_parts(struct formatter *f, const struct value *whole)
{
    const struct source_type *type = whole->lanes.type;
    uint32_t count = type->kind == TYPE_STRUCT ? type->members.count : type->count, index = 0;
    bytes_append_text(f->out, "{");
    for (; index < count && f->parts_left; index++) {
        struct member part = part_of(type, index);
        struct value value = *whole;
        f->parts_left--;
        text_print_inline(f->out, "%s%s%s", index ? ", " : "", part.name,
                          part.name[0] ? " = " : "");
        value_narrow(f->scope, &value, part);
        format_any(f, &value);
    }
    bytes_append_text(f->out, index < count || (!count && type->kind == TYPE_ARRAY) ? "...}" : "}");
}

static void format_any(struct formatter *f, struct value *value)
{
    uint64_t lanes = f->scope->lanes;
    const struct lane_values *own = &value->lanes;
    value_load(f->scope, value);
    if (own->absent & lanes)
        bytes_append_text(f->out, "<optimized out>");
    else if (own->unset & lanes)
        bytes_append_text(f->out, "<unset>");
    else if (value->invalid & lanes)
        bytes_append_text(f->out, "<invalid>");
    else if (type_is_scalar(own->type))
        format_scalar(own->type, own->bits[__builtin_ctzll(lanes)], f->format, f->out);
    else if (own->type->kind >= TYPE_VECTOR)
        format_parts(f, value);
    else
        bytes_append_text(f->out, "<of no known type>");
}

void format_value(const struct scope_of_lanes *scope, const struct value *value, char format,
                  struct bytes *out)
{
    enum { MOST_PARTS = 200 };
    struct value copy = *value;
    format_any(&(struct formatter){scope, format, MOST_PARTS, out}, &copy);
}
