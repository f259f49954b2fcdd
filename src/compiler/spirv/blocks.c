/* Khronos's translator writes some exits of loops before the blocks that dominate them. Drivers
 * take such modules, and the validator does not. So each block is put after one that branches to
 * it, which puts it after all of its dominators too. */
#include "compiler/spirv/rewriter.h"

struct block {
    uint32_t *words;
    struct spirv_inst terminator;
    bool is_reached; /* a block that branches to it has been written */
    bool is_put_off, is_written;
};

struct function {
    ARRAY(struct block) blocks;
    struct map numbers;        /* of blocks by label, from 1 */
    ARRAY(struct block *) due; /* to be written before the next in the given order */
    struct bytes ordered;
};

static void reach(struct function *function, uint32_t label)
{
    uint32_t number = map_get(&function->numbers, label);
    struct block *block = number ? &function->blocks.at[number - 1] : NULL;
    if (!block || block->is_reached)
        return;
    block->is_reached = true;
    if (block->is_put_off)
        PUSH(function->due, block);
}

/* A case is a label after a literal as wide as the selector. */
static uint32_t words_of_case(const struct rewriter *r, struct spirv_inst selection)
{
    struct spirv_inst selector = definition(r, spirv_word(selection, 1));
    return spirv_word(definition(r, spirv_word(selector, 1)), 2) == 64 ? 3 : 2;
}

static void reach_successors(const struct rewriter *r, struct function *function,
                             struct spirv_inst terminator)
{
    if (terminator.op == SpvOpBranch)
        reach(function, spirv_word(terminator, 1));
    if (terminator.op == SpvOpBranchConditional)
        for (uint32_t i = 2; i <= 3; i++)
            reach(function, spirv_word(terminator, i));
    if (terminator.op == SpvOpSwitch)
        for (uint32_t i = 2; i < terminator.count; i += words_of_case(r, terminator))
            reach(function, terminator.words[i]);
}

static void write_block(struct function *function, struct block *block)
{
    const uint32_t *end = block->terminator.words + block->terminator.count;
    bytes_append(&function->ordered, block->words, (size_t)(end - block->words) * sizeof *end);
    block->is_written = true;
}

/* Blocks keep their order where it is right. Those that nothing reaches come last. */
static void order_function(const struct rewriter *r, struct function *function)
{
    function->blocks.at[0].is_reached = true;
    EACH (next, function->blocks) {
        next->is_put_off = !next->is_reached;
        if (next->is_reached)
            PUSH(function->due, next);
        while (function->due.count) {
            struct block *block = function->due.at[--function->due.count];
            write_block(function, block);
            reach_successors(r, function, block->terminator);
        }
    }
    EACH (block, function->blocks)
        if (!block->is_written)
            write_block(function, block);
    if (!function->ordered.failed)
        memcpy(function->blocks.at[0].words, function->ordered.data, function->ordered.size);
}

static void clear(struct function *function)
{
    ARRAY_FREE(function->blocks);
    TABLE_FREE(function->numbers.entries);
    ARRAY_FREE(function->due);
    bytes_free(&function->ordered);
    *function = (struct function){0};
}

void order_blocks(const struct rewriter *r, struct bytes *module)
{
    struct function function = {0};
    EACH_SPIRV (inst, module) {
        if (inst.op == SpvOpLabel) {
            PUSH(function.blocks, (struct block){inst.words});
            map_set(&function.numbers, spirv_word(inst, 1), function.blocks.count);
        }
        if (!function.blocks.count)
            continue;
        if (inst.op == SpvOpFunctionEnd) {
            order_function(r, &function);
            clear(&function);
        } else {
            function.blocks.at[function.blocks.count - 1].terminator = inst;
        }
    }
    clear(&function);
}
