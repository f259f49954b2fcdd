/* The optimizer merges nested branches into one, at the outer one's position, and drops that of the
 * inner condition. In
 *
 *     if (n == 0) return;
 *     if (id >= n) return;
 *
 * the first line would then be the one that diverges. Annotations are the one kind of metadata that
 * outlives the merge, so each condition gets one that says which branch it came from. */
#include "base/text.h"
#include "compiler/analysis/divergence.h"
#include "compiler/ir/edit.h"
#include "compiler/passes/passes.h"

#include <llvm-c/DebugInfo.h>
#include <stdio.h>

static const char ANNOTATION[] = "annotation";

static void annotate(LLVMValueRef inst, uint32_t number)
{
    char text[16];
    snprintf(text, sizeof text, "%u", number);
    set_mark_text(inst, ANNOTATION, text);
}

branch_places note_branch_places(LLVMModuleRef module)
{
    branch_places places = {0};
    EACH_FUNCTION (function, module)
        EACH_BLOCK (block, function) {
            LLVMValueRef branch = LLVMIsABranchInst(LLVMGetBasicBlockTerminator(block));
            if (branch && LLVMIsConditional(branch) && LLVMInstructionGetDebugLoc(branch) &&
                LLVMIsACmpInst(LLVMGetCondition(branch))) {
                annotate(LLVMGetCondition(branch), places.count);
                PUSH(places, LLVMInstructionGetDebugLoc(branch));
            }
        }
    return places;
}

/* NULL if the instruction has none. */
static LLVMMetadataRef noted_place(const branch_places *places, LLVMValueRef inst)
{
    const char *text = mark_text(inst, ANNOTATION);
    uint64_t number;
    return text && text_to_count(text, &number) && number < places->count ? places->at[number]
                                                                          : NULL;
}

/* The parts that were merged into a condition. */
struct parts {
    const branch_places *places;
    const struct divergence *divergence;
    bool has_uniform;
    LLVMMetadataRef first_varying; /* the place of its branch, or NULL */
};

static void find_parts(struct parts *parts, LLVMValueRef condition, unsigned depth)
{
    if (!depth || !LLVMIsAInstruction(condition) || integer_bits(LLVMTypeOf(condition)) != 1)
        return;
    if (is_uniform(parts->divergence, condition))
        parts->has_uniform = true;
    else if (LLVMIsACmpInst(condition) && !parts->first_varying)
        parts->first_varying = noted_place(parts->places, condition);
    else if (!LLVMIsAPHINode(condition))
        for (unsigned i = 0; i < operand_count(condition); i++)
            find_parts(parts, operand_of(condition, i), depth - 1);
}

void place_merged_branches(LLVMValueRef function, const branch_places *places)
{
    enum { DEPTH = 6 };
    struct cfg cfg = cfg_build(function);
    struct divergence divergence = divergence_analyze(&cfg);
    EACH (block, cfg.blocks) {
        if (block->successor_count != 2)
            continue;
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->block);
        struct parts parts = {places, &divergence};
        find_parts(&parts, LLVMGetCondition(branch), DEPTH);
        if (parts.has_uniform && parts.first_varying)
            LLVMInstructionSetDebugLoc(branch, parts.first_varying);
    }
}
