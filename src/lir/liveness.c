#include "lir/liveness.h"

struct set {
    const struct lir_program *program;
    uint64_t *bits;
};

static void add(struct set set, lir_reg reg)
{
    if (reg && set.program->regs.at[reg].input != LIR_CONSTANT)
        set.bits[reg / 64] |= UINT64_C(1) << reg % 64;
}

static void step_back(struct set live, const struct lir_inst *inst)
{
    enum lir_kind kind = lir_kind_of(inst);
    if (kind == LIR_KIND_MERGE || kind == LIR_KIND_CONTROL)
        add(live, inst->result);
    else
        live.bits[inst->result / 64] &= ~(UINT64_C(1) << inst->result % 64);
    /* A helper may write only some of the lanes, so what it writes is needed too. */
    const lir_reg *operands;
    for (uint32_t i = lir_operands(live.program, inst, &operands); i-- > 0;)
        add(live, operands[i]);
}

/* The machine's registers are needed wherever a warp can stop. */
static void add_machine_regs(struct liveness *liveness, const struct lir_program *program,
                             uint32_t index)
{
    const struct lir_block *block = &program->blocks.at[index];
    for (unsigned i = 0; i < lir_ops[lir_terminator(program, block)->op].successors; i++) {
        struct set next = {program, liveness->bits + (size_t)block->next[i] * liveness->words};
        for (lir_reg reg = 0; lir_may_stop(program, index, i) && reg < program->machine_regs; reg++)
            add(next, reg);
    }
}

/* `live` is room for one set. Returns whether the block's own has grown. */
static bool update(struct liveness *liveness, struct set live, uint32_t index)
{
    const struct lir_program *program = live.program;
    const struct lir_block *block = &program->blocks.at[index];
    size_t words = liveness->words;
    enum lir_op op = lir_terminator(program, block)->op;
    memset(live.bits, 0, words * sizeof *live.bits);
    for (unsigned i = 0; i < lir_ops[op].successors; i++)
        for (size_t word = 0; word < words; word++)
            live.bits[word] |= liveness->bits[block->next[i] * words + word];
    for (lir_reg reg = 0; op == LIR_exit && reg < program->machine_regs; reg++)
        add(live, reg);
    for (uint32_t i = block->count; i-- > 0;)
        step_back(live, &program->insts.at[block->first + i]);

    uint64_t *own = liveness->bits + index * words, added = 0;
    for (size_t word = 0; word < words; word++) {
        added |= live.bits[word] & ~own[word];
        own[word] |= live.bits[word];
    }
    return added != 0;
}

bool liveness_find(struct liveness *liveness, const struct lir_program *program)
{
    size_t words = divide_up(program->regs.count, 64), blocks = program->blocks.count;
    *liveness = (struct liveness){calloc((blocks + 1) * words, sizeof(uint64_t)), (uint32_t)words};
    if (!liveness->bits)
        return false;
    for (uint32_t index = 0; index < blocks; index++)
        add_machine_regs(liveness, program, index);
    for (bool has_grown = true; has_grown;) {
        struct set room = {program, liveness->bits + blocks * words};
        has_grown = false;
        for (uint32_t index = program->blocks.count; index-- > 0;)
            has_grown |= update(liveness, room, index);
    }
    return true;
}

void liveness_add_named(uint64_t *set, const struct lir_program *program, uint32_t block)
{
    struct set named = {program, set};
    for (lir_reg reg = 0; !block && reg < program->regs.count; reg++)
        if (reg < program->machine_regs || program->regs.at[reg].input != LIR_NOT_INPUT)
            add(named, reg);
    for (uint32_t i = 0; i < program->blocks.at[block].count; i++) {
        const struct lir_inst *inst = &program->insts.at[program->blocks.at[block].first + i];
        const lir_reg *operands;
        for (uint32_t k = lir_operands(program, inst, &operands); k-- > 0;)
            add(named, operands[k]);
        add(named, inst->result);
    }
}

void liveness_keep(struct liveness *liveness, uint32_t block, const uint64_t *set)
{
    for (size_t word = 0; word < liveness->words; word++)
        liveness->bits[(size_t)block * liveness->words + word] &= set[word];
}

lir_reg liveness_next(const struct liveness *liveness, uint32_t block, lir_reg reg)
{
    const uint64_t *bits = liveness->bits + (size_t)block * liveness->words;
    for (reg++; reg / 64 < liveness->words; reg = (reg | 63) + 1)
        if (bits[reg / 64] >> reg % 64)
            return reg + (lir_reg)__builtin_ctzll(bits[reg / 64] >> reg % 64);
    return 0;
}
