/* Which instructions work out addresses, so that advice can tell what an access costs in all. */
#include "compiler/ir/edit.h"
#include "compiler/lower/lowering.h"

/* A value that is loaded, and one that is no integer or pointer, is data. */
static bool is_index(LLVMValueRef value)
{
    return LLVMIsAInstruction(value) && !LLVMIsALoadInst(value) && !is_atomic(value) &&
           integer_bits(LLVMTypeOf(value));
}

static void mark_sources(struct lowering *l, LLVMValueRef pointer)
{
    uint32_t bit = 1U << lane_space(pointer);
    value_list pending = {0};
    PUSH(pending, pointer);
    while (pending.count) {
        LLVMValueRef value = pending.at[--pending.count];
        uint32_t known = map_get(&l->indexing, key_of(value));
        if (!is_index(value) || known & bit)
            continue;
        map_set(&l->indexing, key_of(value), known | bit);
        for (unsigned i = 0; i < operand_count(value); i++)
            PUSH(pending, operand_of(value, i));
    }
    ARRAY_FREE(pending);
}

void find_indexing(struct lowering *l, LLVMValueRef function)
{
    EACH_IN_FUNCTION (inst, function)
        if (LLVMIsALoadInst(inst))
            mark_sources(l, operand_of(inst, 0));
}
