#include "engine/native/registers.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

void say(struct printer *p, const char *format, ...)
{
    if (!p->out)
        return;
    va_list args;
    va_start(args, format);
    bytes_vprintf(p->out, format, args);
    va_end(args);
    bytes_append_text(p->out, "\n");
}

struct text text_of(const struct printer *p, const char *format, ...)
{
    struct text text;
    text.at[0] = '\0';
    va_list args;
    va_start(args, format);
    if (p->out && vsnprintf(text.at, sizeof text.at, format, args) >= (int)sizeof text.at)
        p->out->failed = true;
    va_end(args);
    return text;
}

struct value value_in_frame(const struct printer *p, lir_reg reg)
{
    return lir_is_vector(p->program, reg) ? (struct value){PLAIN, IN_FRAME}
                                          : uniform_value(IN_FRAME);
}

bool may_be_loose(const struct printer *p, lir_reg reg, struct value value)
{
    uint64_t bits = value.term[BASE];
    bool is_nan = bits_of(p, reg) == 32 ? isnan(__builtin_bit_cast(float, (uint32_t)bits))
                                        : isnan(__builtin_bit_cast(double, bits));
    return value.form == LOOSE || (is_uniform(value) && is_known(value, BASE) && !is_nan);
}

struct value value_meet(const struct printer *p, lir_reg reg, struct value a, struct value b)
{
    struct value meet = {PLAIN, MAX(a.place, b.place), .root = a.root == b.root ? a.root : 0};
    if (a.form == AFFINE && b.form == AFFINE) {
        meet.form = AFFINE;
        for (enum term term = 0; term < TERM_COUNT; term++)
            if (is_known(a, term) && is_known(b, term) && a.term[term] == b.term[term]) {
                meet.known |= 1 << term;
                meet.term[term] = a.term[term];
            }
    } else if (may_be_loose(p, reg, a) && may_be_loose(p, reg, b)) {
        meet.form = LOOSE;
    }
    return meet;
}

static void declare(struct printer *p, lir_reg reg)
{
    unsigned bits = bits_of(p, reg);
    if (lir_is_vector(p->program, reg))
        say(p, "u%uv r%u, r%uv; uint%u_t r%ub, r%ux, r%uy;", bits, reg, reg, bits, reg, reg, reg);
    else
        say(p, "uint%u_t r%ub;", bits, reg);
}

void declare_variables(struct printer *p)
{
    for (lir_reg reg = 1; reg < p->program->regs.count; reg++)
        if (p->is_named[reg])
            declare(p, reg);
    memset(p->is_named, 0, p->program->regs.count);
}

struct text lanes_variable(const struct printer *p, lir_reg reg)
{
    p->is_named[reg] |= p->out != NULL;
    return text_of(p, "r%u", reg);
}

struct text term_variable(const struct printer *p, lir_reg reg, enum term term)
{
    return text_of(p, "%s%c", lanes_variable(p, reg).at, "bxy"[term]);
}

static const char *area_of(const struct printer *p, lir_reg reg)
{
    return p->program->regs.at[reg].input == LIR_NOT_INPUT ? "AT" : "INPUT";
}

struct text reg_slot(const struct printer *p, lir_reg reg)
{
    return text_of(p, lir_is_vector(p->program, reg) ? "%s(u%uv, %u)" : "%s(uint%u_t, %u)",
                   area_of(p, reg), bits_of(p, reg), p->layout->offset[reg]);
}

static struct text term_slot(const struct printer *p, lir_reg reg, enum term term)
{
    unsigned lane = term == ALONG_Y ? p->row : term;
    return text_of(p, "%s(uint%u_t, %u)", area_of(p, reg), bits_of(p, reg),
                   p->layout->offset[reg] + lane * lir_reg_size(p->program, reg));
}

static struct text term_text(const struct printer *p, lir_reg reg, enum term term)
{
    struct value value = p->values[reg];
    return is_known(value, term)
               ? text_of(p, "%#" PRIx64 "%s", value.term[term], bits_of(p, reg) == 32 ? "U" : "ULL")
               : term_variable(p, reg, term);
}

void reg_fetch(struct printer *p, lir_reg reg)
{
    struct value *value = &p->values[reg];
    if (value->place != IN_FRAME)
        return;
    value->place = IN_BOTH;
    value->has_view = false;
    if (value->form != AFFINE)
        say(p, "%s = %s;", lanes_variable(p, reg).at, reg_slot(p, reg).at);
    for (enum term term = 0; value->form == AFFINE && term < TERM_COUNT; term++)
        if (!is_known(*value, term))
            say(p, "%s = %s - %s;", term_variable(p, reg, term).at, term_slot(p, reg, term).at,
                term == BASE ? "0" : term_text(p, reg, BASE).at);
}

static void save(struct printer *p, lir_reg reg)
{
    struct value value = p->values[reg];
    if (value.form != AFFINE)
        say(p, "%s = %s;", reg_slot(p, reg).at, lanes_variable(p, reg).at);
    for (enum term term = 0; value.form == AFFINE && term < TERM_COUNT; term++)
        if (!is_known(value, term))
            say(p, "%s = %s + %s;", term_slot(p, reg, term).at, term_variable(p, reg, term).at,
                term == BASE ? "0" : term_text(p, reg, BASE).at);
}

struct text reg_term(struct printer *p, lir_reg reg, enum term term)
{
    reg_fetch(p, reg);
    return term_text(p, reg, term);
}

static struct text stored_lanes(struct printer *p, lir_reg reg)
{
    reg_fetch(p, reg);
    if (p->values[reg].form != AFFINE)
        return lanes_variable(p, reg);
    if (is_uniform(p->values[reg]))
        return text_of(p, "(u%uv)%s", bits_of(p, reg), term_text(p, reg, BASE).at);
    return text_of(p, "spread%u(%s, %s, %s)", bits_of(p, reg), term_text(p, reg, BASE).at,
                   term_text(p, reg, ALONG_X).at, term_text(p, reg, ALONG_Y).at);
}

struct text reg_loose_lanes(struct printer *p, lir_reg reg)
{
    return p->values[reg].has_view && p->values[reg].place != IN_FRAME
               ? text_of(p, "%sv", lanes_variable(p, reg).at)
               : stored_lanes(p, reg);
}

struct text reg_lanes(struct printer *p, lir_reg reg)
{
    struct text lanes = stored_lanes(p, reg);
    return p->values[reg].form == LOOSE ? text_of(p, "canonicalize_nan(%s)", lanes.at) : lanes;
}

static void change_form(struct printer *p, lir_reg reg, struct value wanted)
{
    reg_fetch(p, reg);
    if (wanted.form != AFFINE)
        say(p, "%s = %s;", lanes_variable(p, reg).at, reg_lanes(p, reg).at);
    for (enum term term = 0; wanted.form == AFFINE && term < TERM_COUNT; term++)
        if (is_known(p->values[reg], term) && !is_known(wanted, term))
            say(p, "%s = %s;", term_variable(p, reg, term).at, term_text(p, reg, term).at);
    p->values[reg] = wanted;
    p->values[reg].place = IN_VARIABLE;
}

void reg_convert(struct printer *p, lir_reg reg, struct value wanted)
{
    struct value before = p->values[reg];
    if (before.form != wanted.form || before.known != wanted.known)
        change_form(p, reg, wanted);
    if (wanted.place != IN_FRAME)
        reg_fetch(p, reg);
    if (wanted.place != IN_VARIABLE && p->values[reg].place == IN_VARIABLE)
        save(p, reg);
    p->values[reg] = before;
}

void reg_expose(struct printer *p, lir_reg reg)
{
    if (reg && p->program->regs.at[reg].input == LIR_NOT_INPUT)
        reg_convert(p, reg, value_in_frame(p, reg));
}

void reg_expose_rarely(struct printer *p, lir_reg reg)
{
    struct value value = p->values[reg];
    if (p->program->regs.at[reg].input == LIR_NOT_INPUT && value.form == AFFINE &&
        !is_uniform(value) && p->layout->width > 8)
        say(p, "spread_into%u(frame + %u, %s, %s, %s);", bits_of(p, reg), p->layout->offset[reg],
            reg_term(p, reg, BASE).at, reg_term(p, reg, ALONG_X).at, reg_term(p, reg, ALONG_Y).at);
    else
        reg_expose(p, reg);
    p->values[reg] = value;
}
