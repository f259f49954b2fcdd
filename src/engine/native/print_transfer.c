/* Loads and stores: a function of the prelude for what is known of the address, and the interpreter
 * for whatever that function declines. */
#include "engine/native/print_ops.h"

enum { QUAD_SIZE = 16 };

/* How many ops from this one on to take as one: they move the elements of a float4 or the like.
 * Smaller loads from affine addresses need no such help. */
static unsigned run_length(const struct printer *p, const struct lir_inst *inst)
{
    lir_reg reg = inst->operand[0];
    unsigned size = lir_access_size(inst->op), count = 1;
    bool is_affine = p->values[reg].form == AFFINE;
    if (p->layout->width < (is_affine ? 8 : 16) || size == 8 || inst->space == LIR_PRIVATE ||
        is_uniform(p->values[reg]))
        return 1;
    while (count < 4 && inst[count].op == inst->op && inst[count].space == inst->space &&
           inst[count].operand[0] == reg && inst[count].imm == inst->imm + size * count &&
           inst[count - 1].result != reg)
        count++;
    if (!is_affine)
        return MIN(count == 3 ? 2 : count, 8 / size);
    bool is_store = lir_kind_of(inst) == LIR_KIND_STORE;
    return count * size == QUAD_SIZE ? count : !is_store ? 1 : count == 3 ? 2 : count;
}

/* An address in the program's data may have had an index folded into it. */
static struct text page_of_root(const struct printer *p, lir_reg root)
{
    const struct lir_reg_info *info = &p->program->regs.at[root];
    return text_of(p, "pages[(INPUT(uint32_t, %u) - %uU) >> GUEST_PAGE_BITS]",
                   p->layout->offset[root],
                   info->input == LIR_DATA_ADDRESS ? (uint32_t)info->value : 0);
}

void enter_loop(struct printer *p, const struct loop *loop)
{
    if (loop)
        say(p, "FORGET_READ_AHEAD;");
    for (unsigned i = 0; loop && i < MOST_LOOP_ROOTS && loop->roots[i]; i++)
        say(p, "loop_pages[%u] = %s;", i, page_of_root(p, loop->roots[i]).at);
}

/* A loop learns of its roots before anything is printed. */
static struct text page_for(struct printer *p, lir_reg root)
{
    for (unsigned i = 0; p->loop && i < MOST_LOOP_ROOTS; i++) {
        if (!p->loop->roots[i] && !p->out)
            p->loop->roots[i] = root;
        if (p->loop->roots[i] == root)
            return text_of(p, "loop_pages[%u]", i);
    }
    return page_of_root(p, root);
}

static struct text transfer_of(struct printer *p, const struct lir_inst *inst, unsigned count)
{
    static const char *const SPACES[] = {"LIR_GLOBAL", "LIR_LOCAL", "LIR_PRIVATE"};
    lir_reg root = inst->space == LIR_GLOBAL ? p->values[inst->operand[0]].root : 0;
    return text_of(p, "TRANSFER(%s, %u, %d, %s)", SPACES[inst->space],
                   count * lir_access_size(inst->op), root != 0,
                   root ? page_for(p, root).at : "{0}");
}

/* The rest of a function's name, and its arguments up to the value. */
static struct text fast_path(struct printer *p, const struct lir_inst *inst, unsigned count)
{
    lir_reg reg = inst->operand[0];
    struct value address = p->values[reg];
    struct text common = transfer_of(p, inst, count);
    if (address.form != AFFINE || (inst->space == LIR_PRIVATE && !is_uniform(address)))
        return text_of(p, "any%s(%s, %s + %uU", count > 1 ? "_packed" : "", common.at,
                       reg_lanes(p, reg).at, inst->imm);

    struct text base = text_of(p, "%s + %uU", reg_term(p, reg, BASE).at, inst->imm);
    if (inst->space == LIR_PRIVATE)
        return text_of(p, "own(%s, %s", common.at, base.at);
    if (is_uniform(address) && is_uniform(p->values[inst->operand[1]]))
        return text_of(p, "one(%s, %s", common.at, base.at);
    return text_of(p, "%s(%s, (struct affine){%s, %s, %s}",
                   count == 1                                       ? "affine"
                   : count * lir_access_size(inst->op) == QUAD_SIZE ? "quads"
                                                                    : "packed",
                   common.at, base.at, reg_term(p, reg, ALONG_X).at, reg_term(p, reg, ALONG_Y).at);
}

static void print_stores(struct printer *p, const struct lir_inst *inst, unsigned count)
{
    struct text path = fast_path(p, inst, count), lanes = {""};
    for (unsigned i = 0; i < count; i++)
        lanes = text_of(p, "%s%s%s", lanes.at, i ? ", " : "", reg_lanes(p, inst[i].operand[1]).at);
    if (count == 1)
        say(p, "if (UNLIKELY(!store_%s, CONVERT(u64v, %s)))) {", path.at, lanes.at);
    else
        say(p, "if (UNLIKELY(!store_%s, (u32v[]){%s}, %u))) {", path.at, lanes.at, count);
    for (unsigned i = 0; i < count; i++)
        print_step(p, &inst[i]);
    say(p, "}");
}

static bool may_read_ahead(const struct printer *p, const struct lir_inst *inst)
{
    struct value address = p->values[inst->operand[0]];
    return p->out && p->loop && p->loop->steady_spaces >> inst->space & 1 && p->layout->width > 8 &&
           address.form == AFFINE && !(is_known(address, ALONG_X) && address.term[ALONG_X] <= 8) &&
           p->loop->reads_ahead < MOST_READS_AHEAD;
}

/* A vector that is loaded from one address is not called uniform: the interpreter fills only its
 * active lanes. */
static void print_loads(struct printer *p, const struct lir_inst *inst, unsigned count)
{
    struct text path = fast_path(p, inst, count);
    if (count == 1 && may_read_ahead(p, inst)) {
        path = text_of(p, "ahead%s, &ahead[%u], ahead_words[%u]", strchr(path.at, '('),
                       p->loop->reads_ahead, p->loop->reads_ahead);
        p->loop->reads_ahead++;
    }
    if (count > 1 && p->values[inst->operand[0]].form != AFFINE)
        path = text_of(p, "%s, %u", path.at, count);
    say(p, "{ u%uv got[%u]; if (UNLIKELY(!load_%s, got))) {", bits_of(p, inst->result), count,
        path.at);
    for (unsigned i = 0; i < count; i++) {
        print_step(p, &inst[i]);
        say(p, "got[%u] = %s;", i, reg_slot(p, inst[i].result).at);
    }
    say(p, "}");
    for (unsigned i = 0; i < count; i++)
        set_lanes(p, inst[i].result, PLAIN, text_of(p, "got[%u]", i));
    say(p, "}");
}

static void print_scalar_load(struct printer *p, const struct lir_inst *inst)
{
    lir_reg reg = inst->result;
    say(p, "{ u%uv got; if (UNLIKELY(!load_%s, &got))) {", bits_of(p, reg),
        fast_path(p, inst, 1).at);
    print_step(p, inst);
    say(p, "%s = %s; } else", term_variable(p, reg, BASE).at, reg_slot(p, reg).at);
    set_base(p, reg, text_of(p, "got[0]"));
    say(p, "}");
}

unsigned print_transfer(struct printer *p, const struct lir_inst *inst)
{
    unsigned count = run_length(p, inst);
    if (lir_kind_of(inst) == LIR_KIND_STORE)
        print_stores(p, inst, count);
    else if (lir_is_vector(p->program, inst->result))
        print_loads(p, inst, count);
    else
        print_scalar_load(p, inst);
    return count;
}

void print_atomic(struct printer *p, const struct lir_inst *inst)
{
    struct text address = reg_lanes(p, inst->operand[0]), operand = reg_lanes(p, inst->operand[1]),
                expected = inst->operand[2] ? reg_lanes(p, inst->operand[2]) : operand;
    say(p,
        "{ u%uv got; if (UNLIKELY(%d || !update_lanes(%s, %u, %s, CONVERT(u64v, %s), CONVERT(u64v, "
        "%s), &got))) {",
        bits_of(p, inst->result), p->program->keeps_flags && inst->imm >= LIR_ATOMIC_fadd,
        transfer_of(p, inst, 1).at, inst->imm, address.at, operand.at, expected.at);
    print_step(p, inst);
    say(p, "got = %s; } else timeslice->atomic_operations += __builtin_popcountll(mask);",
        reg_slot(p, inst->result).at);
    set_lanes(p, inst->result, PLAIN, text_of(p, "got"));
    say(p, "}");
}

static void print_assignment(struct printer *p, lir_reg reg, struct text value)
{
    if (lir_is_vector(p->program, reg))
        set_lanes(p, reg, PLAIN, value);
    else
        set_base(p, reg, value);
}

bool print_window_load(struct printer *p, const struct lir_inst *inst)
{
    const struct lir_call *call = &p->program->calls.at[inst->imm];
    struct lir_window_load load = call->load;
    if (!load.window || p->values[p->program->call_operands.at[call->first]].form != AFFINE)
        return false;
    const lir_reg *operands = p->program->call_operands.at + call->first,
                  *results = operands + call->reads;
    struct text at =
        text_of(p, "(struct affine){%s, %s, %s}", reg_term(p, operands[0], BASE).at,
                reg_term(p, operands[0], ALONG_X).at, reg_term(p, operands[0], ALONG_Y).at);
    struct text second =
        is_uniform(p->values[operands[1]])
            ? reg_term(p, operands[1], BASE)
            : text_of(p, "(mask & MASK_OF(%s != 0))", reg_lanes(p, operands[1]).at);
    say(p, "{ u%uv got[%u];", bits_of(p, results[0]), load.count);
    say(p,
        "if (UNLIKELY(%s || !load_from_window(timeslice, mask, (struct lir_window_load){%u, %u, "
        "%u, %u, %u}, %s, got))) {",
        second.at, load.window, load.size, load.count, load.alignment, load.has_holes, at.at);
    for (uint32_t i = 0; i < call->reads; i++)
        reg_expose(p, operands[i]);
    say(p, "CALL(%td, %u);", inst - p->program->insts.at, inst->imm);
    for (uint32_t i = 0; i < call->writes; i++)
        print_assignment(p, results[i], reg_slot(p, results[i]));
    say(p, "} else {");
    for (uint32_t i = 0; i < call->writes; i++)
        print_assignment(
            p, results[i],
            i >= load.count
                ? text_of(p, "0")
                : text_of(p, lir_is_vector(p->program, results[i]) ? "got[%u]" : "got[%u][0]", i));
    say(p, "} }");
    return true;
}
