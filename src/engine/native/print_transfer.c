/* Loads and stores: a function of the prelude for what is known of the address, and the interpreter
 * for whatever that function declines. */
#include "engine/native/print_ops.h"

/* The rest of a function's name, and its arguments up to the value. */
static struct text fast_path(struct printer *p, const struct lir_inst *inst)
{
    static const char *const SPACES[] = {"LIR_GLOBAL", "LIR_LOCAL", "LIR_PRIVATE"};
    lir_reg reg = inst->operand[0];
    struct value address = p->values[reg];
    struct text common = text_of(p, "(struct transfer){turn, %s, %u, mask}", SPACES[inst->space],
                                 lir_access_size(inst->op));
    if (address.form != AFFINE || (inst->space == LIR_PRIVATE && !is_uniform(address)))
        return text_of(p, "any(%s, %s + %uU", common.at, reg_lanes(p, reg).at, inst->imm);

    struct text base = text_of(p, "%s + %uU", reg_term(p, reg, BASE).at, inst->imm);
    if (inst->space == LIR_PRIVATE)
        return text_of(p, "own(%s, %s", common.at, base.at);
    if (is_uniform(address) && is_uniform(p->values[inst->operand[1]]))
        return text_of(p, "one(%s, %s", common.at, base.at);
    return text_of(p, "affine(%s, (struct affine){%s, %s, %s}", common.at, base.at,
                   reg_term(p, reg, ALONG_X).at, reg_term(p, reg, ALONG_Y).at);
}

static void print_store(struct printer *p, const struct lir_inst *inst)
{
    struct text path = fast_path(p, inst), lanes = reg_lanes(p, inst->operand[1]);
    say(p, "if (UNLIKELY(!store_%s, CONVERT(u64v, %s)))) {", path.at, lanes.at);
    print_step(p, inst);
    say(p, "}");
}

/* A vector that is loaded from one address is not called uniform: the interpreter fills only its
 * active lanes. */
static void print_load(struct printer *p, const struct lir_inst *inst)
{
    lir_reg reg = inst->result;
    struct text path = fast_path(p, inst);
    bool is_vector = lir_is_vector(p->program, reg);
    say(p, "{ u%uv lanes; if (UNLIKELY(!load_%s, &lanes))) {", bits_of(p, reg), path.at);
    print_step(p, inst);
    if (is_vector) {
        say(p, "lanes = %s; }", reg_slot(p, reg).at);
        set_lanes(p, reg, PLAIN, text_of(p, "lanes"));
    } else {
        say(p, "r%ub = %s; } else", reg, reg_slot(p, reg).at);
        set_base(p, reg, text_of(p, "lanes[0]"));
    }
    say(p, "}");
}

void print_transfer(struct printer *p, const struct lir_inst *inst)
{
    (lir_kind_of(inst) == LIR_KIND_LOAD ? print_load : print_store)(p, inst);
}
