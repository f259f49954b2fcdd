#include "tools/debug/value.h"

#include <math.h>

/* It is unset if any of those bits is. */
static void load_bits(const struct scope_of_lanes *scope, struct value *value, uint64_t wanted)
{
    struct lane_values *own = &value->lanes;
    if (!own->are_addresses || !type_is_scalar(own->type))
        return;
    own->are_addresses = false;
    EACH_LANE (lane, scope->lanes & ~(own->absent | value->invalid)) {
        uint64_t bits = 0, unset = 0;
        struct peek peek = {scope->warp,     (uint32_t)lane,   own->bits[lane],
                            own->type->size, (uint8_t *)&bits, (uint8_t *)&unset};
        value->invalid |= (uint64_t)!scope->gpu->target->inspector->peek(scope->gpu, &peek) << lane;
        own->unset |= (uint64_t)((unset & wanted) != 0) << lane;
        own->bits[lane] = bits;
    }
}

void value_load(const struct scope_of_lanes *scope, struct value *value)
{
    load_bits(scope, value, UINT64_MAX);
}

static void keep_bits(const struct scope_of_lanes *scope, struct lane_values *own, uint64_t first,
                      uint64_t count)
{
    if (first + count > 64 || !count)
        own->absent = UINT64_MAX;
    EACH_LANE (lane, scope->lanes & ~own->absent) {
        uint64_t bits = own->bits[lane] >> first & low_bits((unsigned)count);
        own->bits[lane] =
            own->type->kind == TYPE_SIGNED
                ? (uint64_t)sign_extend(bits, (unsigned)count) & low_bits(own->type->size * 8)
                : bits;
    }
}

/* A bit-field lies within an aligned unit of its type. */
void value_narrow(const struct scope_of_lanes *scope, struct value *value, struct member part)
{
    struct lane_values *own = &value->lanes;
    uint64_t size = (uint64_t)part.type->size * 8;
    bool is_bit_field = part.bits && type_is_scalar(part.type);
    own->type = part.type;
    if (!own->are_addresses) {
        keep_bits(scope, own, part.first_bit, is_bit_field ? part.bits : size);
        return;
    }
    uint64_t within = is_bit_field ? part.first_bit % size : 0;
    EACH_LANE (lane, scope->lanes)
        own->bits[lane] += (part.first_bit - within) / 8;
    if (!is_bit_field)
        return;
    load_bits(scope, value, low_bits(part.bits) << within);
    keep_bits(scope, own, within, part.bits);
}

double real_of(const struct source_type *type, uint64_t bits)
{
    if (type->kind != TYPE_REAL)
        return type->kind == TYPE_SIGNED ? (double)(int64_t)integer_of(type, bits)
                                         : (double)integer_of(type, bits);
    return type->size == 8   ? __builtin_bit_cast(double, bits)
           : type->size == 4 ? (double)__builtin_bit_cast(float, (uint32_t)bits)
                             : (double)__builtin_bit_cast(_Float16, (uint16_t)bits);
}

uint64_t integer_of(const struct source_type *type, uint64_t bits)
{
    if (type->kind == TYPE_REAL) {
        double real = real_of(type, bits);
        return fabs(real) < 0x1p63 ? (uint64_t)(int64_t)real : 0;
    }
    return type->kind == TYPE_SIGNED ? (uint64_t)sign_extend(bits, type->size * 8)
                                     : bits & low_bits(type->size * 8);
}

uint64_t convert(const struct source_type *to, const struct source_type *from, uint64_t bits)
{
    if (to->kind == TYPE_BOOL)
        return real_of(from, bits) != 0;
    if (to->kind != TYPE_REAL)
        return integer_of(from, bits) & low_bits(to->size * 8);
    double real = real_of(from, bits);
    return to->size == 8   ? __builtin_bit_cast(uint64_t, real)
           : to->size == 4 ? __builtin_bit_cast(uint32_t, (float)real)
                           : __builtin_bit_cast(uint16_t, (_Float16)real);
}
