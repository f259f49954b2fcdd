#include "compiler/ir/edit.h"

#include <llvm-c/DebugInfo.h>

value_list instructions_of(LLVMValueRef function)
{
    value_list list = {0};
    EACH_IN_FUNCTION (inst, function)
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

static void move_to_builder(LLVMBuilderRef builder, LLVMValueRef inst)
{
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(inst));
    LLVMInstructionRemoveFromParent(inst);
    LLVMInsertIntoBuilder(builder, inst);
}

void move_to_end(LLVMBuilderRef builder, LLVMValueRef inst, LLVMBasicBlockRef block)
{
    LLVMPositionBuilderAtEnd(builder, block);
    move_to_builder(builder, inst);
}

void move_before(LLVMBuilderRef builder, LLVMValueRef inst, LLVMValueRef next)
{
    LLVMPositionBuilderBefore(builder, next);
    move_to_builder(builder, inst);
}

LLVMBasicBlockRef split_before(LLVMBuilderRef builder, LLVMValueRef inst)
{
    LLVMBasicBlockRef block = LLVMGetInstructionParent(inst);
    LLVMBasicBlockRef head = LLVMInsertBasicBlockInContext(llvm_context, block, "");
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

LLVMValueRef first_after_phis(LLVMBasicBlockRef block)
{
    LLVMValueRef inst = LLVMGetFirstInstruction(block);
    while (LLVMIsAPHINode(inst))
        inst = LLVMGetNextInstruction(inst);
    return inst;
}

LLVMValueRef add_slot(LLVMValueRef function, LLVMTypeRef type)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(llvm_context);
    LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
    LLVMValueRef slot = LLVMBuildAlloca(builder, type, "");
    LLVMDisposeBuilder(builder);
    return slot;
}

LLVMValueRef demote_value(LLVMBuilderRef builder, LLVMValueRef value)
{
    value_list users = {0};
    EACH_USE (use, value)
        if (LLVMGetInstructionParent(LLVMGetUser(use)) != LLVMGetInstructionParent(value))
            PUSH(users, LLVMGetUser(use));
    if (!users.count)
        return NULL;
    LLVMValueRef slot = add_slot(function_of(value), LLVMTypeOf(value));
    build_before(builder, LLVMGetNextInstruction(value));
    LLVMBuildStore(builder, value, slot);
    EACH (user, users) {
        build_before(builder, *user);
        for (unsigned i = 0; i < operand_count(*user); i++)
            if (operand_of(*user, i) == value)
                LLVMSetOperand(*user, i, LLVMBuildLoad2(builder, LLVMTypeOf(value), slot, ""));
    }
    ARRAY_FREE(users);
    return slot;
}

LLVMValueRef build_intrinsic(LLVMBuilderRef builder, const char *name, LLVMValueRef a,
                             LLVMValueRef b)
{
    LLVMModuleRef module =
        LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
    LLVMTypeRef type = LLVMTypeOf(a);
    LLVMValueRef callee =
        LLVMGetIntrinsicDeclaration(module, LLVMLookupIntrinsicID(name, strlen(name)), &type, 1);
    return LLVMBuildCall2(builder, LLVMGlobalGetValueType(callee), callee, (LLVMValueRef[]){a, b},
                          b ? 2 : 1, "");
}

LLVMValueRef build_offset(LLVMBuilderRef builder, LLVMValueRef sum, LLVMValueRef gep)
{
    LLVMTypeRef type = LLVMTypeOf(sum);
    struct address address =
        address_of(layout_of(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder))), gep);
    sum = LLVMBuildAdd(builder, sum, LLVMConstInt(type, address.offset, false), "");
    EACH (term, address.terms) {
        LLVMValueRef index = LLVMBuildIntCast2(builder, term->index, type, true, "");
        sum = LLVMBuildAdd(builder, sum,
                           LLVMBuildMul(builder, index, LLVMConstInt(type, term->scale, false), ""),
                           "");
    }
    ARRAY_FREE(address.terms);
    return sum;
}

LLVMValueRef declare_by_result(LLVMModuleRef module, const char *prefix, LLVMTypeRef type,
                               const char *const *attributes)
{
    struct bytes name = {0};
    char *result = LLVMPrintTypeToString(LLVMGetReturnType(type));
    bytes_printf(&name, "%s%s", prefix, result);
    LLVMDisposeMessage(result);
    LLVMValueRef function = LLVMGetNamedFunction(module, bytes_text(&name));
    if (!function) {
        function = LLVMAddFunction(module, bytes_text(&name), type);
        for (; *attributes; attributes++)
            add_attribute(function, *attributes);
    }
    bytes_free(&name);
    return function;
}

static void set_node(LLVMValueRef inst, const char *mark, LLVMMetadataRef *operands, size_t count)
{
    LLVMSetMetadata(
        inst, metadata_kind(mark),
        LLVMMetadataAsValue(llvm_context, LLVMMDNodeInContext2(llvm_context, operands, count)));
}

static LLVMValueRef node_of(LLVMValueRef inst, const char *mark)
{
    return LLVMHasMetadata(inst) ? LLVMGetMetadata(inst, metadata_kind(mark)) : NULL;
}

void set_mark(LLVMValueRef inst, const char *mark)
{
    set_node(inst, mark, NULL, 0);
}

bool has_mark(LLVMValueRef inst, const char *mark)
{
    return node_of(inst, mark);
}

void set_mark_text(LLVMValueRef inst, const char *mark, const char *text)
{
    LLVMMetadataRef string = LLVMMDStringInContext2(llvm_context, text, strlen(text));
    set_node(inst, mark, &string, 1);
}

const char *mark_text(LLVMValueRef value, const char *mark)
{
    LLVMValueRef node = LLVMIsAInstruction(value) ? node_of(value, mark) : NULL;
    unsigned length = 0;
    const char *text = node ? LLVMGetMDString(operand_of(node, 0), &length) : NULL;
    return text ? copy_text(text, length) : NULL;
}

void set_mark_number(LLVMValueRef inst, const char *mark, unsigned number)
{
    set_node(inst, mark, &(LLVMMetadataRef){LLVMValueAsMetadata(int_constant(32, number))}, 1);
}

unsigned mark_number(LLVMValueRef inst, const char *mark)
{
    LLVMValueRef node = node_of(inst, mark);
    return node ? (unsigned)LLVMConstIntGetZExtValue(operand_of(node, 0)) : 0;
}

LLVMValueRef first_after_allocas(LLVMValueRef function)
{
    LLVMValueRef inst = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
    while (LLVMIsAAllocaInst(inst))
        inst = LLVMGetNextInstruction(inst);
    return inst;
}

bool is_promotable(LLVMValueRef address)
{
    if (!LLVMIsAAllocaInst(address) || is_aggregate(LLVMGetAllocatedType(address)))
        return false;
    EACH_USE (use, address) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMValueRef moved = LLVMIsAStoreInst(user)  ? operand_of(user, 0)
                             : LLVMIsALoadInst(user) ? user
                                                     : NULL;
        if (moved ? moved == address || LLVMGetVolatile(user) ||
                        LLVMTypeOf(moved) != LLVMGetAllocatedType(address)
                  : !starts_with(callee_name(user), "llvm.lifetime."))
            return false;
    }
    return true;
}
