/* The directives that fill the output with something other than new instructions. */
#include "base/half.h"
#include "base/text.h"
#include "target/vc4/syntax/assembler.h"
#include "target/vc4/syntax/constants.h"

enum { LARGEST_ALIGNMENT = 64 };

bool vc4_read_clone(struct assembler *as)
{
    struct value label;
    int64_t count;
    if (!vc4_read_value(as, &label))
        return false;
    const char *place = as->frame->part;
    if (label.kind != A_LABEL)
        return vc4_fail(as, "expected a label, but this is %s", vc4_kind_name(label));
    if (!vc4_expect(as, ',') || !vc4_read_integer(as, 0, MOST_TURNS, &count) || !vc4_expect_end(as))
        return false;
    as->frame->part = place;
    for (uint64_t i = 0; i < (uint64_t)count; i++)
        if (!vc4_put_clone(as, (uint64_t)label.integer + i * VC4_INST_SIZE) || as->has_stopped)
            return false;
    return true;
}

bool vc4_read_alignment(struct assembler *as)
{
    int64_t unit;
    struct value base = integer_value(0);
    if (!vc4_read_integer(as, 0, LARGEST_ALIGNMENT, &unit))
        return false;
    if (unit & (unit - 1))
        return vc4_fail(as, "an alignment is a power of two");
    if ((vc4_accept(as, ',') && !vc4_read_value(as, &base)) || !vc4_expect_end(as))
        return false;
    if (base.kind != AN_INTEGER && base.kind != A_LABEL)
        return vc4_fail(as, "expected an integer or a label, but this is %s", vc4_kind_name(base));
    while (unit &&
           (as->data_bits % 8 || (vc4_address(as) - (uint64_t)base.integer) % (uint64_t)unit))
        if (!vc4_put_data(as, 0, 8 - as->data_bits % 8))
            return false;
    return true;
}

static uint64_t bits_of_real(double real, unsigned bits)
{
    return bits == 16   ? cl_half_from_double(real, CL_HALF_RTE)
           : bits == 32 ? bits_of_float((float)real)
                        : (uint64_t)(struct value){A_FLOAT, .real = real}.integer;
}

/* A float has its own bits even among integers. */
bool vc4_read_data(struct assembler *as, unsigned bits, bool are_reals)
{
    do {
        struct value value;
        if (!vc4_read_value(as, &value))
            return false;
        if (!is_number(value) || (value.kind == A_FLOAT && bits < 16))
            return vc4_fail(as, "this is %s, which cannot be data here", vc4_kind_name(value));
        uint64_t data = are_reals || value.kind == A_FLOAT ? bits_of_real(real_of(value), bits)
                                                           : (uint64_t)value.integer;
        if (data > low_bits(bits) && sign_extend(data, bits) != (int64_t)data)
            vc4_fail(as, "this does not fit in %u bit%s", bits, PLURAL(bits));
        if (!vc4_put_data(as, data, bits))
            return false;
    } while (vc4_accept(as, ','));
    return vc4_expect_end(as);
}
