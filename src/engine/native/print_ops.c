#include "engine/native/print_ops.h"

void set_lanes(struct printer *p, lir_reg reg, enum form form, struct text lanes)
{
    say(p, "%s = %s;", lanes_variable(p, reg).at, lanes.at);
    p->values[reg] = (struct value){(uint8_t)form, IN_VARIABLE};
}

void set_base(struct printer *p, lir_reg reg, struct text base)
{
    say(p, "%s = %s;", term_variable(p, reg, BASE).at, base.at);
    p->values[reg] = uniform_value(IN_VARIABLE);
}

struct text chosen_lanes(struct printer *p, const struct lir_inst *inst)
{
    return text_of(p, "(mask & %s%s(%s))", inst->invert ? "~" : "",
                   p->values[inst->operand[0]].source == FROM_VECTORS ? "by_octets" : "",
                   reg_term(p, inst->operand[0], BASE).at);
}

static void expose_operands(struct printer *p, const struct lir_inst *inst, bool is_rare)
{
    const lir_reg *operands;
    for (uint32_t i = lir_operands(p->program, inst, &operands); i-- > 0;)
        (is_rare ? reg_expose_rarely : reg_expose)(p, operands[i]);
}

void print_step(struct printer *p, const struct lir_inst *inst)
{
    expose_operands(p, inst, true);
    say(p, "INTERPRET_RARELY(%td);", inst - p->program->insts.at);
}

/* Such a call writes no register. */
static bool print_gated_call(struct printer *p, const struct lir_inst *inst)
{
    const struct lir_call *call = &p->program->calls.at[inst->imm];
    if (!call->gate)
        return false;
    expose_operands(p, inst, true);
    say(p, "GATED_CALL(%td, %u, %u);", inst - p->program->insts.at, call->owner, call->gate);
    return true;
}

static void print_slowly(struct printer *p, const struct lir_inst *inst)
{
    expose_operands(p, inst, false);
    if (inst->op == LIR_call)
        say(p, "CALL(%td, %u);", inst - p->program->insts.at, inst->imm);
    else
        say(p, "INTERPRET(%td);", inst - p->program->insts.at);
    const lir_reg *operands;
    for (uint32_t i = lir_operands(p->program, inst, &operands); i-- > 0;) {
        struct value *value = &p->values[operands[i]];
        if (inst->op == LIR_call && i >= p->program->calls.at[inst->imm].reads)
            *value = value_in_frame(p, operands[i]);
        else if (value->place == IN_VARIABLE)
            value->place = IN_BOTH;
    }
    if (inst->result)
        p->values[inst->result] = value_in_frame(p, inst->result);
}

static bool is_real(enum lir_type type)
{
    return type == LIR_F32 || type == LIR_F64;
}

/* The prelude's name for a vector of that type, or for one lane. */
static struct text type_name(const struct printer *p, enum lir_type type, bool is_scalar)
{
    static const char *const NAMES[] = {
        [LIR_I32] = "u32", [LIR_I64] = "u64", [LIR_F32] = "f32", [LIR_F64] = "f64"};
    return text_of(p, "%s%s", NAMES[type], is_scalar ? "x1" : "v");
}

/* The compiler takes no notice of the host's flags, so it must not see into an op that raises them.
 */
static struct text pinned_if(const struct printer *p, const struct lir_inst *inst, struct text text)
{
    bool raises = inst->op != LIR_nan_to_infinity &&
                  (is_real(lir_ops[inst->op].result) || is_real(lir_ops[inst->op].operand[0]));
    return raises && p->program->keeps_flags ? text_of(p, "PINNED(%s)", text.at) : text;
}

static struct text operand_text(struct printer *p, const struct lir_inst *inst, unsigned index,
                                bool is_scalar, bool is_loose)
{
    enum lir_type type = lir_ops[inst->op].operand[index];
    lir_reg reg = inst->operand[index];
    if (type == LIR_MASK && is_scalar)
        return text_of(p, "%s != 0", chosen_lanes(p, inst).at);
    if (type == LIR_MASK)
        return p->program->keeps_flags ? chosen_lanes(p, inst) : reg_term(p, reg, BASE);
    struct text bits = is_scalar                   ? reg_term(p, reg, BASE)
                       : is_real(type) || is_loose ? reg_loose_lanes(p, reg)
                                                   : reg_lanes(p, reg);
    return pinned_if(p, inst,
                     text_of(p, "BITS_AS(%s, %s)", type_name(p, type, is_scalar).at, bits.at));
}

/* Calls the function that gives the op its meaning, on one lane or on all. */
static struct text call_of(struct printer *p, const struct lir_inst *inst, bool is_scalar,
                           bool is_loose)
{
    const struct lir_op_info *info = &lir_ops[inst->op];
    unsigned bits = bits_of(p, inst->result);
    bool blends = info->operand[0] == LIR_MASK && !is_scalar &&
                  p->values[inst->operand[0]].source != FROM_VECTORS;
    bool is_whole = p->values[inst->operand[0]].source == FROM_SCALARS && !p->program->keeps_flags;
    struct text call = blends && is_whole ? text_of(p, "ALL_OR_NONE(")
                       : blends           ? text_of(p, "blend%u(", bits)
                                          : text_of(p, "op_%s(", info->name);
    for (unsigned i = 0; i < 3 && info->operand[i]; i++)
        call = text_of(p, "%s%s%s", call.at, i ? ", " : "",
                       operand_text(p, inst, i, is_scalar, is_loose).at);
    return pinned_if(p, inst, text_of(p, "%s)", call.at));
}

static void print_meaning(struct printer *p, const struct lir_inst *inst, bool is_scalar)
{
    const struct lir_op_info *info = &lir_ops[inst->op];
    struct text call = call_of(p, inst, is_scalar, false);
    unsigned bits = bits_of(p, inst->result);
    if (info->result == LIR_MASK)
        set_base(p, inst->result, is_scalar ? text_of(p, "-(uint64_t)%s", call.at) : call);
    else if (!is_scalar)
        set_lanes(p, inst->result, is_real(info->result) ? LOOSE : PLAIN,
                  text_of(p, "BITS_AS(u%uv, %s)", bits, call.at));
    else if (is_real(info->result))
        set_base(p, inst->result,
                 text_of(p, "BITS_AS(uint%u_t, canonical_f%u(%s))", bits, bits, call.at));
    else
        set_base(p, inst->result, text_of(p, "%s[0]", call.at));
    if (info->result == LIR_MASK)
        p->values[inst->result].source = is_scalar ? FROM_SCALARS : FROM_VECTORS;
}

static void print_move(struct printer *p, lir_reg to, lir_reg from)
{
    reg_fetch(p, from);
    struct value value = p->values[from];
    if (value.form != AFFINE)
        say(p, "%s = %s;", lanes_variable(p, to).at, lanes_variable(p, from).at);
    for (enum term term = 0; value.form == AFFINE && term < TERM_COUNT; term++)
        if (!is_known(value, term))
            say(p, "%s = %s;", term_variable(p, to, term).at, term_variable(p, from, term).at);
    value.place = IN_VARIABLE;
    value.has_view = false;
    p->values[to] = value;
}

/* An op that is `scaled * factor + added`, with a factor that all lanes share. */
struct linear {
    lir_reg scaled, added;
    bool is_factor_known;
    uint64_t factor;
    struct text factor_text;
};

/* Widening is linear only where no lane has wrapped, as in an id. */
static bool keeps_strides(const struct printer *p, const struct lir_inst *inst)
{
    return inst->op == LIR_i32_from_i64 ||
           (inst->op == LIR_i64_from_u32 &&
            p->program->regs.at[inst->operand[0]].input == LIR_LOCAL_ID);
}

static bool find_linear(struct printer *p, const struct lir_inst *inst, struct linear *linear)
{
    lir_reg a = inst->operand[0], b = inst->operand[1];
    for (unsigned i = 0; i < 3; i++)
        if (p->values[inst->operand[i]].form != AFFINE)
            return false;
    bool is_wide = inst->op >= LIR_mov_i64 && inst->op <= LIR_select_i64;
    enum lir_op op = is_wide ? inst->op - (LIR_mov_i64 - LIR_mov_i32) : inst->op;
    if (op == LIR_add_i32 || op == LIR_sub_i32) {
        int sign = op == LIR_add_i32 ? 1 : -1;
        *linear = (struct linear){b, a, true, (uint64_t)sign, text_of(p, "%d", sign)};
        return true;
    }
    if (keeps_strides(p, inst)) {
        *linear = (struct linear){a, 0, true, 1, text_of(p, "1")};
        return true;
    }
    bool is_product = op == LIR_mul_i32 || op == LIR_mad_i32;
    lir_reg by = is_product && !is_uniform(p->values[b]) ? a : b;
    struct value factor = p->values[by];
    if ((!is_product && op != LIR_shl_i32) || !is_uniform(factor))
        return false;
    struct text text = reg_term(p, by, BASE);
    unsigned bits = bits_of(p, by);
    *linear = (struct linear){
        by == b ? a : b, inst->operand[2], is_known(factor, BASE),
        is_product ? factor.term[BASE] : UINT64_C(1) << factor.term[BASE] % bits,
        is_product ? text : text_of(p, "((uint%u_t)1 << %s %% %u)", bits, text.at, bits)};
    return true;
}

/* The base goes last, since it may be the factor. Register 0 holds zero. */
static void print_linear(struct printer *p, lir_reg result, const struct linear *linear)
{
    struct value value = {AFFINE, IN_VARIABLE};
    reg_fetch(p, linear->scaled);
    reg_fetch(p, linear->added);
    struct value scaled = p->values[linear->scaled], added = p->values[linear->added];
    for (enum term term = TERM_COUNT; term-- > 0;) {
        bool is_product_known =
            is_zero(scaled, term) || (is_known(scaled, term) && linear->is_factor_known);
        if (is_product_known && is_known(added, term)) {
            value.known |= 1 << term;
            value.term[term] = (scaled.term[term] * linear->factor + added.term[term]) &
                               low_bits(bits_of(p, result));
        } else {
            say(p, "%s = %s * %s + %s;", term_variable(p, result, term).at,
                reg_term(p, linear->scaled, term).at, linear->factor_text.at,
                reg_term(p, linear->added, term).at);
        }
    }
    p->values[result] = value;
}

static bool needs_rounding(enum lir_op op)
{
    static const char *const NAMES[] = {"fma_",   "signaling_fma_", "floor_", "ceil_",
                                        "trunc_", "rint_",          "round_"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (starts_with(lir_ops[op].name, NAMES[i]))
            return true;
    return false;
}

static bool is_loose_somehow(const struct printer *p, lir_reg reg)
{
    return p->values[reg].form == LOOSE || p->values[reg].has_view;
}

/* Whether the op negates a real or takes its magnitude. */
static bool changes_only_sign(const struct printer *p, const struct lir_inst *inst)
{
    struct value bits = p->values[inst->operand[1]];
    uint64_t magnitude = low_bits(bits_of(p, inst->result) - 1);
    return is_uniform(bits) && is_known(bits, BASE) &&
           (inst->op == LIR_and_i32 || inst->op == LIR_and_i64
                ? bits.term[BASE] == magnitude
                : (inst->op == LIR_xor_i32 || inst->op == LIR_xor_i64) &&
                      bits.term[BASE] == magnitude + 1);
}

/* Prints the op twice: exactly, and for those that do not tell NaNs apart. The compiler drops what
 * is not used. */
static bool print_with_view(struct printer *p, const struct lir_inst *inst)
{
    const lir_reg *operands = inst->operand;
    bool selects = inst->op == LIR_select_i32 || inst->op == LIR_select_i64;
    if (selects ? !is_loose_somehow(p, operands[1]) && !is_loose_somehow(p, operands[2])
                : !changes_only_sign(p, inst) || !is_loose_somehow(p, operands[0]))
        return false;
    bool stays_loose = selects && may_be_loose(p, operands[1], p->values[operands[1]]) &&
                       may_be_loose(p, operands[2], p->values[operands[2]]);
    struct text view = call_of(p, inst, false, true);
    if (stays_loose) {
        set_lanes(p, inst->result, LOOSE, view);
        return true;
    }
    say(p, "{ __auto_type view = %s;", view.at);
    print_meaning(p, inst, false);
    say(p, "%sv = view; }", lanes_variable(p, inst->result).at);
    p->values[inst->result].has_view = true;
    return true;
}

static bool print_division(struct printer *p, const struct lir_inst *inst)
{
    static const char *const NAMES[] = {"div", "udiv", "rem", "urem"};
    if (inst->op < LIR_div_i32 || inst->op > LIR_urem_i32 ||
        !is_uniform(p->values[inst->operand[1]]))
        return false;
    set_lanes(p, inst->result, PLAIN,
              text_of(p, "divide_%s(%s, %s)", NAMES[inst->op - LIR_div_i32],
                      reg_lanes(p, inst->operand[0]).at, reg_term(p, inst->operand[1], BASE).at));
    return true;
}

/* A host may call a quiet NaN invalid when it orders vectors, and not when it orders scalars. */
static bool must_compare_lanes(const struct printer *p, const struct lir_inst *inst)
{
    const struct lir_op_info *info = &lir_ops[inst->op];
    return p->program->keeps_flags && info->result == LIR_MASK && is_real(info->operand[0]) &&
           (lir_is_vector(p->program, inst->operand[0]) ||
            lir_is_vector(p->program, inst->operand[1]));
}

static void print_compute(struct printer *p, const struct lir_inst *inst)
{
    bool chooses = lir_ops[inst->op].operand[0] == LIR_MASK,
         is_scalar =
             !(chooses && lir_is_vector(p->program, inst->result)) && !must_compare_lanes(p, inst);
    for (unsigned i = 0; i < 3; i++)
        is_scalar &= is_uniform(p->values[inst->operand[i]]);
    struct linear linear;
    if (lir_is_move(inst))
        print_move(p, inst->result, inst->operand[0]);
    else if (find_linear(p, inst, &linear))
        print_linear(p, inst->result, &linear);
    else if (p->lacks_rounding && needs_rounding(inst->op))
        print_slowly(p, inst);
    else if (is_scalar || !(print_with_view(p, inst) || print_division(p, inst) ||
                            print_ramp_comparison(p, inst)))
        print_meaning(p, inst, is_scalar);
}

/* A constant of all lanes or none goes with a mask from any source. */
static unsigned source_of_both(struct value a, struct value b)
{
    bool is_neutral = is_known(b, BASE) && b.term[BASE] + 1 <= 1;
    return is_neutral || a.source == b.source ? a.source : FROM_ANYTHING;
}

static void print_mask_op(struct printer *p, const struct lir_inst *inst)
{
    if (inst->op == LIR_mov_mask) {
        print_move(p, inst->result, inst->operand[0]);
        return;
    }
    struct text a = reg_term(p, inst->operand[0], BASE), b = reg_term(p, inst->operand[1], BASE);
    int sign = inst->op == LIR_and_mask ? '&' : inst->op == LIR_or_mask ? '|' : '^';
    unsigned source = source_of_both(p->values[inst->operand[0]], p->values[inst->operand[1]]);
    set_base(p, inst->result, text_of(p, "%s %c %s", a.at, sign, b.at));
    p->values[inst->result].source = source;
}

static void print_merge(struct printer *p, const struct lir_inst *inst)
{
    lir_reg to = inst->result, from = inst->operand[1];
    struct text chosen = chosen_lanes(p, inst);
    if (inst->op == LIR_merge_mask) {
        struct text old = reg_term(p, to, BASE), new = reg_term(p, from, BASE);
        set_base(p, to, text_of(p, "(%s & ~%s) | (%s & %s)", old.at, chosen.at, new.at, chosen.at));
        return;
    }
    bool is_loose = p->values[from].form == LOOSE && may_be_loose(p, to, p->values[to]);
    struct text new = (is_loose ? reg_loose_lanes : reg_lanes)(p, from);
    set_lanes(p, to, is_loose ? LOOSE : PLAIN, (is_loose ? reg_loose_lanes : reg_lanes)(p, to));
    /* Most merges with a condition sit on a loop's exit, and choose no lane. */
    say(p, "if (%s) {", is_known(p->values[inst->operand[0]], BASE) ? "1" : chosen.at);
    struct text lanes = lanes_variable(p, to);
    say(p, "%s = blend%u(%s, %s, %s); }", lanes.at, bits_of(p, to), chosen.at, new.at, lanes.at);
}

static void print_shuffle(struct printer *p, const struct lir_inst *inst)
{
    lir_reg by = inst->operand[1];
    struct text lanes = reg_lanes(p, inst->operand[0]);
    set_lanes(p, inst->result, PLAIN,
              is_uniform(p->values[by])
                  ? text_of(p, "(u32v)(%s)[%s %% WIDTH]", lanes.at, reg_term(p, by, BASE).at)
                  : text_of(p, "shuffle(%s, %s)", lanes.at, reg_lanes(p, by).at));
}

/* The interpreter decides what a quick test cannot clear. */
static void print_guard(struct printer *p, const struct lir_inst *inst)
{
    lir_reg reg = inst->operand[0];
    unsigned bits = bits_of(p, reg);
    struct text low = reg_term(p, inst->operand[1], BASE),
                limit = reg_term(p, inst->operand[2], BASE);
    if (p->values[reg].form == AFFINE)
        say(p, "if (UNLIKELY(!stays_below(%s, %s - %s, (int%u_t)%s, (int%u_t)%s))) {", limit.at,
            reg_term(p, reg, BASE).at, low.at, bits, reg_term(p, reg, ALONG_X).at, bits,
            reg_term(p, reg, ALONG_Y).at);
    else
        say(p, "if (UNLIKELY(any_reaches%u(mask, %s - %s, %s))) {", bits, reg_lanes(p, reg).at,
            low.at, limit.at);
    print_step(p, inst);
    say(p, "}");
}

/* A wrong guess only costs time. */
static lir_reg root_of_result(const struct printer *p, const struct lir_inst *inst)
{
    lir_reg a = p->values[inst->operand[0]].root, b = p->values[inst->operand[1]].root,
            c = p->values[inst->operand[2]].root;
    switch (inst->op) {
    case LIR_mov_i32: return a;
    case LIR_add_i32: return a && b ? 0 : a | b;
    case LIR_sub_i32: return b ? 0 : a;
    case LIR_mad_i32: return a || b ? 0 : c;
    case LIR_select_i32: return b == c ? b : 0;
    default: return 0;
    }
}

unsigned print_op(struct printer *p, const struct lir_inst *inst)
{
    lir_reg root = root_of_result(p, inst);
    switch (lir_kind_of(inst)) {
    case LIR_KIND_COMPUTE: print_compute(p, inst); break;
    case LIR_KIND_MASK: print_mask_op(p, inst); break;
    case LIR_KIND_MERGE: print_merge(p, inst); break;
    case LIR_KIND_SHUFFLE: print_shuffle(p, inst); break;
    case LIR_KIND_BALLOT: set_base(p, inst->result, chosen_lanes(p, inst)); break;
    case LIR_KIND_FIRST:
        set_base(p, inst->result,
                 text_of(p, "(%s)[__builtin_ctzll(mask)]", reg_lanes(p, inst->operand[0]).at));
        break;
    case LIR_KIND_LOAD:
    case LIR_KIND_STORE: return print_transfer(p, inst);
    case LIR_KIND_ATOMIC: print_atomic(p, inst); break;
    case LIR_KIND_FENCE: print_slowly(p, inst); break;
    case LIR_KIND_CALL:
        if (inst->op != LIR_call)
            print_guard(p, inst);
        else if (!print_gated_call(p, inst) && !print_window_load(p, inst) && !print_tally(p, inst))
            print_slowly(p, inst);
        break;
    case LIR_KIND_CONTROL: break;
    }
    p->values[inst->result].root = root;
    return 1;
}
