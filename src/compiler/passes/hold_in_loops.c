/* In a graph of blocks, code that ends in `break` or `return` is not part of its loop, so lanes of
 * all iterations would run it together. To a sub-group function that makes a difference:
 *
 *     for (;;)
 *         if (key == sub_group_broadcast_first(key)) { sum = sub_group_reduce_add(x); break; }
 *
 * Such a call is followed by a jump back into the loop, which is never taken. The loops of the
 * source are found in clang's own output, whose blocks stand in the order of the text. */
#include "compiler/passes/passes.h"
#include "compiler/passes/wave.h"

#include <llvm-c/DebugInfo.h>

/* The blocks from `first` to `last`, by their numbers. */
struct source_loop {
    LLVMBasicBlockRef header, latch;
    uint32_t first, last;
};

struct layout {
    struct map number; /* by block, from 1 */
    ARRAY(struct source_loop) loops;
};

static bool looks_at_other_lanes(LLVMValueRef function)
{
    const char *name = source_name_of(function);
    return LLVMIsDeclaration(function) && starts_with(name, "sub_group_") &&
           !starts_with(name, "sub_group_ballot_") && !same_text(name, "sub_group_barrier") &&
           !same_text(name, "sub_group_inverse_ballot");
}

/* The blocks and functions that call such a builtin, at any depth. */
static struct map find_callers(LLVMModuleRef module)
{
    struct map callers = {0};
    value_list work = {0};
    EACH_FUNCTION (function, module)
        if (looks_at_other_lanes(function))
            PUSH(work, function);
    for (uint32_t i = 0; i < work.count; i++)
        EACH_USE (use, work.at[i]) {
            if (!LLVMIsACallInst(LLVMGetUser(use)))
                continue;
            LLVMBasicBlockRef block = LLVMGetInstructionParent(LLVMGetUser(use));
            LLVMValueRef caller = LLVMGetBasicBlockParent(block);
            if (!map_get(&callers, key_of(caller)))
                PUSH(work, caller);
            map_set(&callers, key_of(caller), 1);
            map_set(&callers, key_of(block), 1);
        }
    ARRAY_FREE(work);
    return callers;
}

/* 0 for anything but a location. */
static uint64_t offset_in_text(LLVMMetadataRef place)
{
    if (!place || LLVMGetMetadataKind(place) != LLVMDILocationMetadataKind)
        return 0;
    return (uint64_t)LLVMDILocationGetLine(place) << 32 | LLVMDILocationGetColumn(place);
}

/* clang gives most jumps back a node that says where the loop's text starts and ends. The text can
 * go on after the last of them, if that is a `continue`. */
static LLVMBasicBlockRef last_in_text(LLVMValueRef node, LLVMBasicBlockRef latch)
{
    if (!node || operand_count(node) < 3)
        return latch;
    uint64_t start = offset_in_text(LLVMValueAsMetadata(operand_of(node, 1))),
             end = offset_in_text(LLVMValueAsMetadata(operand_of(node, 2)));
    LLVMBasicBlockRef last = latch;
    for (LLVMBasicBlockRef block = latch; (block = LLVMGetNextBasicBlock(block));) {
        uint64_t at =
            offset_in_text(LLVMInstructionGetDebugLoc(LLVMGetBasicBlockTerminator(block)));
        if (at > start && at < end)
            last = block;
        else if (at)
            break;
    }
    return last;
}

/* Goes from the end, so that a loop's latch is its last jump back. */
static struct layout find_loops(LLVMValueRef function)
{
    struct layout layout = {0};
    struct map headers = {0};
    unsigned kind = metadata_kind(context_of(function), "llvm.loop");
    EACH_BLOCK (block, function)
        map_set(&layout.number, key_of(block), (uint32_t)layout.number.count + 1);
    for (LLVMBasicBlockRef latch = LLVMGetLastBasicBlock(function); latch;
         latch = LLVMGetPreviousBasicBlock(latch)) {
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(latch), node = LLVMGetMetadata(jump, kind);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++) {
            LLVMBasicBlockRef header = LLVMGetSuccessor(jump, i);
            struct source_loop loop = {header, latch, map_get(&layout.number, key_of(header)),
                                       map_get(&layout.number, key_of(latch))};
            if (loop.first > loop.last || map_get(&headers, key_of(header)) ||
                LLVMIsAPHINode(LLVMGetFirstInstruction(header)))
                continue;
            loop.last = map_get(&layout.number, key_of(last_in_text(node, latch)));
            map_set(&headers, key_of(header), 1);
            PUSH(layout.loops, loop);
        }
    }
    return layout;
}

/* To leave a scope that has variables, clang stores a number in this slot and jumps to the scope's
 * end, where a switch goes on by that number. */
static bool uses_exit_slot(LLVMValueRef access, unsigned operand)
{
    return access && same_text(name_of(operand_of(access, operand)), "cleanup.dest.slot");
}

struct trail {
    LLVMBasicBlockRef block;
    LLVMValueRef exit; /* in the slot; NULL if unknown */
};

/* NULL if any successor may come next. */
static LLVMBasicBlockRef certain_successor(struct trail *trail)
{
    EACH_INSTRUCTION (inst, trail->block)
        if (uses_exit_slot(LLVMIsAStoreInst(inst), 1))
            trail->exit = LLVMIsAConstantInt(operand_of(inst, 0));
    LLVMValueRef choice = LLVMIsASwitchInst(LLVMGetBasicBlockTerminator(trail->block));
    if (!choice || !trail->exit || !uses_exit_slot(LLVMIsALoadInst(operand_of(choice, 0)), 0))
        return NULL;
    for (unsigned i = 2; i < operand_count(choice); i += 2)
        if (operand_of(choice, i) == trail->exit)
            return LLVMGetSuccessor(choice, i / 2);
    return LLVMGetSwitchDefaultDest(choice);
}

static bool may_go_round(const struct layout *layout, const struct source_loop *loop,
                         LLVMBasicBlockRef start)
{
    struct map seen = {0};
    ARRAY(struct trail) work = {0};
    bool goes_round = false;
    PUSH(work, (struct trail){start});
    while (work.count && !goes_round) {
        struct trail trail = work.at[--work.count];
        LLVMBasicBlockRef certain = certain_successor(&trail);
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(trail.block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++) {
            LLVMBasicBlockRef next = certain ? certain : LLVMGetSuccessor(jump, i);
            uint64_t number = map_get(&layout->number, key_of(next));
            uint64_t key = number << 32 | (trail.exit ? LLVMConstIntGetZExtValue(trail.exit) : ~0U);
            goes_round |= next == loop->header;
            if (number > loop->first && number <= loop->last && !map_get(&seen, key)) {
                map_set(&seen, key, 1);
                PUSH(work, (struct trail){next, trail.exit});
            }
        }
    }
    ARRAY_FREE(work);
    return goes_round;
}

/* Whether a block takes no value from the others, but for variables other than the slot. */
static bool stands_alone(LLVMBasicBlockRef block)
{
    if (LLVMIsASwitchInst(LLVMGetBasicBlockTerminator(block)))
        return false;
    EACH_INSTRUCTION (inst, block)
        for (unsigned i = 0; i < operand_count(inst); i++) {
            LLVMValueRef value = LLVMIsAInstruction(operand_of(inst, i));
            if (LLVMIsAPHINode(inst) ||
                (value && !LLVMIsAAllocaInst(value) && LLVMGetInstructionParent(value) != block))
                return false;
        }
    return true;
}

/* By instructions, which stay what they are when blocks are split. */
struct edge {
    LLVMValueRef before, to;
};

static void add_edge(LLVMBuilderRef builder, struct edge edge)
{
    /* The optimizer does not know that some lane is always active. */
    LLVMValueRef never = LLVMBuildIsNull(builder, wave_before(builder, edge.before).members, "");
    LLVMBasicBlockRef head = split_before(builder, edge.before);
    build_before(builder, edge.before);
    LLVMPositionBuilderAtEnd(builder, head);
    set_mark(LLVMBuildCondBr(builder, never, LLVMGetInstructionParent(edge.to),
                             LLVMGetInstructionParent(edge.before)),
             ADDED_BRANCH);
}

static void hold_calls(LLVMBuilderRef builder, LLVMValueRef function, const struct map *callers)
{
    struct layout layout = find_loops(function);
    ARRAY(struct edge) edges = {0};
    EACH (loop, layout.loops) {
        /* Going by the latch keeps a loop's counter uniform. */
        LLVMBasicBlockRef target = stands_alone(loop->latch) ? loop->latch : loop->header;
        LLVMBasicBlockRef block = loop->header;
        for (uint32_t i = loop->first; i <= loop->last; i++, block = LLVMGetNextBasicBlock(block))
            if (map_get(callers, key_of(block)) && !may_go_round(&layout, loop, block))
                PUSH(edges, (struct edge){LLVMGetBasicBlockTerminator(block),
                                          LLVMGetFirstInstruction(target)});
    }
    EACH (edge, edges)
        add_edge(builder, *edge);
    ARRAY_FREE(edges);
    ARRAY_FREE(layout.loops);
}

void hold_in_loops(LLVMModuleRef module)
{
    struct map callers = find_callers(module);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    EACH_FUNCTION (function, module)
        if (map_get(&callers, key_of(function)))
            hold_calls(builder, function, &callers);
    LLVMDisposeBuilder(builder);
}
