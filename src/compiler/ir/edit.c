#include "compiler/ir/edit.h"

#include <llvm-c/DebugInfo.h>

value_list instructions_of(LLVMValueRef function)
{
    value_list list = {0};
    EACH_BLOCK (block, function)
        EACH_INSTRUCTION (inst, block)
            PUSH(list, inst);
    return list;
}

void build_before(LLVMBuilderRef builder, LLVMValueRef inst)
{
    LLVMPositionBuilderBefore(builder, inst);
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(inst));
}

void replace_instruction(LLVMValueRef inst, LLVMValueRef value)
{
    LLVMReplaceAllUsesWith(inst, value);
    LLVMInstructionEraseFromParent(inst);
}

void move_to_end(LLVMBuilderRef builder, LLVMValueRef inst, LLVMBasicBlockRef block)
{
    LLVMPositionBuilderAtEnd(builder, block);
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(inst));
    LLVMInstructionRemoveFromParent(inst);
    LLVMInsertIntoBuilder(builder, inst);
}

LLVMBasicBlockRef split_before(LLVMBuilderRef builder, LLVMValueRef inst)
{
    LLVMBasicBlockRef block = LLVMGetInstructionParent(inst);
    LLVMBasicBlockRef head = LLVMInsertBasicBlockInContext(context_of(inst), block, "");
    for (LLVMUseRef use; (use = LLVMGetFirstUse(LLVMBasicBlockAsValue(block)));) {
        LLVMValueRef jump = LLVMGetUser(use);
        if (!LLVMIsAInstruction(jump))
            reject(inst, "jumps to a computed address are not supported");
        for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++)
            if (LLVMGetSuccessor(jump, i) == block)
                LLVMSetSuccessor(jump, i, head);
    }
    while (LLVMGetFirstInstruction(block) != inst)
        move_to_end(builder, LLVMGetFirstInstruction(block), head);
    return head;
}

static unsigned kind_of(LLVMValueRef inst, const char *mark)
{
    return LLVMGetMDKindIDInContext(context_of(inst), mark, (unsigned)strlen(mark));
}

void set_mark(LLVMValueRef inst, const char *mark)
{
    LLVMMetadataRef empty = LLVMMDNodeInContext2(context_of(inst), NULL, 0);
    LLVMSetMetadata(inst, kind_of(inst, mark), LLVMMetadataAsValue(context_of(inst), empty));
}

bool has_mark(LLVMValueRef inst, const char *mark)
{
    return LLVMHasMetadata(inst) && LLVMGetMetadata(inst, kind_of(inst, mark));
}
