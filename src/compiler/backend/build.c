#include "compiler/backend/build.h"

LLVMValueRef add_slot(LLVMValueRef function, LLVMTypeRef type)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context_of(function));
    LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
    LLVMValueRef slot = LLVMBuildAlloca(builder, type, "");
    LLVMDisposeBuilder(builder);
    return slot;
}

static void add_call_attribute(LLVMValueRef call, const char *name)
{
    LLVMAddCallSiteAttribute(call, FUNCTION_ATTRIBUTES,
                             LLVMCreateEnumAttribute(context_of(call), attribute_kind(name), 0));
}

LLVMValueRef build_assembly(LLVMBuilderRef builder, struct assembly assembly)
{
    LLVMContextRef context = context_of(LLVMBasicBlockAsValue(LLVMGetInsertBlock(builder)));
    LLVMTypeRef types[2];
    unsigned count = 0;
    for (; count < 2 && assembly.operand[count]; count++)
        types[count] = LLVMTypeOf(assembly.operand[count]);
    LLVMTypeRef result = assembly.result ? assembly.result : LLVMVoidTypeInContext(context);
    LLVMTypeRef type = LLVMFunctionType(result, types, count, false);
    LLVMValueRef code = LLVMGetInlineAsm(type, assembly.text, strlen(assembly.text),
                                         assembly.constraints, strlen(assembly.constraints),
                                         !assembly.is_pure, false, LLVMInlineAsmDialectATT, false);
    LLVMValueRef call = LLVMBuildCall2(builder, type, code, assembly.operand, count, "");
    add_call_attribute(call, "nounwind");
    if (assembly.is_pure) {
        add_call_attribute(call, "memory"); /* of no kind */
        add_call_attribute(call, "willreturn");
    } else {
        add_call_attribute(call, "convergent");
    }
    return call;
}

const char *assembly_text(LLVMValueRef value)
{
    LLVMValueRef code = LLVMIsACallInst(value) ? LLVMIsAInlineAsm(LLVMGetCalledValue(value)) : NULL;
    size_t length;
    return code ? LLVMGetInlineAsmAsmString(code, &length) : NULL;
}

bool may_add_lanes(LLVMValueRef inst)
{
    static const char *const RAW_CODE[] = {".insn", ".word", ".long", ".4byte"};
    for (size_t i = 0; assembly_text(inst) && i < COUNT_OF(RAW_CODE); i++)
        if (strstr(assembly_text(inst), RAW_CODE[i]))
            return !assembly_says(inst, SAYS_NO_NEW_LANES);
    return false;
}

bool is_indirect_call(LLVMValueRef value)
{
    return LLVMIsACallInst(value) && !direct_callee(value) && !assembly_text(value);
}

bool is_call_target(LLVMUseRef use)
{
    LLVMValueRef user = LLVMGetUser(use);
    return LLVMIsACallInst(user) && LLVMGetOperandUse(user, operand_count(user) - 1) == use;
}

bool is_pointed_to(LLVMValueRef function)
{
    EACH_USE (use, function)
        if (!is_call_target(use))
            return true;
    return false;
}
