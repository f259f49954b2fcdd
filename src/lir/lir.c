#include "lir/lir.h"

#define AS_INFO(name, kind, result, a, b, c, successors) \
    {#name, LIR_KIND_##kind, LIR_##result, {LIR_##a, LIR_##b, LIR_##c}, successors},
#define AS_INFO1(name, result, a) AS_INFO(name, COMPUTE, result, a, NONE, NONE, 0)
#define AS_INFO2(name, result, a, b) AS_INFO(name, COMPUTE, result, a, b, NONE, 0)
#define AS_INFO3(name, result, a, b, c) AS_INFO(name, COMPUTE, result, a, b, c, 0)

const struct lir_op_info lir_ops[LIR_OP_COUNT] = {LIR_COMPUTE_OPS(AS_INFO1, AS_INFO2, AS_INFO3)
                                                      LIR_WARP_OPS(AS_INFO)};

const char *const lir_space_names[LIR_SPACE_COUNT] = {"global", "local", "private"};

uint32_t lir_operands(const struct lir_program *program, const struct lir_inst *inst,
                      const lir_reg **operands)
{
    bool is_call = lir_kind_of(inst) == LIR_KIND_CALL;
    const struct lir_call *call = is_call ? &program->calls.at[inst->imm] : NULL;
    uint32_t count = call ? call->reads + call->writes : COUNT_OF(inst->operand);
    *operands = call && count ? program->call_operands.at + call->first : inst->operand;
    return count;
}

unsigned lir_access_size(enum lir_op op)
{
    if (lir_ops[op].kind == LIR_KIND_ATOMIC)
        return op == LIR_atomic_32 ? 4 : 8;
    return 1U << (op - (lir_ops[op].kind == LIR_KIND_LOAD ? LIR_load_8 : LIR_store_8));
}

uint32_t lir_block_of(const struct lir_program *program, uint32_t inst)
{
    uint32_t low = 0, high = program->blocks.count - 1;
    while (low < high) {
        uint32_t middle = (low + high + 1) / 2;
        if (program->blocks.at[middle].first <= inst)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

uint32_t lir_block_cost(const struct lir_program *program, const struct lir_block *block)
{
    uint32_t cost = 0, last = 0;
    for (uint32_t i = block->first; i < block->first + block->count; i++)
        cost += lir_starts_guest(&program->insts.at[i], &last);
    return cost;
}

const struct lir_guest *lir_position(const struct lir_program *program, uint32_t inst)
{
    for (uint32_t i = inst + 1; i-- > 0;) {
        uint32_t guest = program->insts.at[i].guest;
        if (guest && program->guests.at[guest].line)
            return &program->guests.at[guest];
    }
    return &program->guests.at[0];
}

#define LIR_ARRAYS(X) X(regs) X(insts) X(blocks) X(guests) X(calls) X(call_operands) X(strings)

void lir_free(struct lir_program *program)
{
#define AS_FREE(array) ARRAY_FREE(program->array);
    LIR_ARRAYS(AS_FREE)
}

void lir_write(const struct lir_program *program, struct bytes *out)
{
#define AS_WRITE(array) BYTES_PUT_ARRAY(out, program->array);
    LIR_ARRAYS(AS_WRITE)
    bytes_put_u32(out, program->private_size);
    bytes_put_u32(out, program->parameter_size);
    bytes_put_u32(out, program->machine_regs);
    bytes_put_u32(out, program->keeps_flags);
}

bool lir_read(struct lir_program *program, struct reader *in)
{
#define AS_READ(array) READER_ARRAY(in, program->array);
    LIR_ARRAYS(AS_READ)
    program->private_size = reader_u32(in);
    program->parameter_size = reader_u32(in);
    program->machine_regs = reader_u32(in);
    program->keeps_flags = reader_u32(in);
    return !in->failed;
}
