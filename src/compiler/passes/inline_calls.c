#include "compiler/passes/passes.h"

static void prepare(LLVMValueRef function)
{
    LLVMRemoveEnumAttributeAtIndex(function, FUNCTION_ATTRIBUTES, attribute_kind("optnone"));
    LLVMRemoveEnumAttributeAtIndex(function, FUNCTION_ATTRIBUTES, attribute_kind("noinline"));
    add_attribute(function, "alwaysinline");
    EACH_USE (use, function)
        if (LLVMIsACallInst(LLVMGetUser(use)))
            LLVMRemoveCallSiteEnumAttribute(LLVMGetUser(use), FUNCTION_ATTRIBUTES,
                                            attribute_kind("noinline"));

    /* A `restrict` pointer would let loads cross a barrier, past other work-items' stores. */
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        LLVMRemoveEnumAttributeAtIndex(function, i + 1, attribute_kind("noalias"));

    if (is_kernel(function))
        add_attribute(function, "null_pointer_is_valid"); /* so that it stays, and faults */
    else
        LLVMSetLinkage(function, LLVMInternalLinkage);
}

static void reject_recursion(LLVMValueRef function)
{
    EACH_BLOCK (block, function)
        EACH_INSTRUCTION (inst, block) {
            LLVMValueRef callee =
                LLVMIsACallInst(inst) ? LLVMIsAFunction(LLVMGetCalledValue(inst)) : NULL;
            if (callee && !LLVMIsDeclaration(callee))
                reject(inst, "'%s' is recursive, which OpenCL C does not allow; use a loop",
                       source_name_of(callee));
        }
}

void inline_calls(LLVMModuleRef module)
{
    EACH_FUNCTION (function, module)
        if (!LLVMIsDeclaration(function))
            prepare(function);
    for (LLVMValueRef global = LLVMGetFirstGlobal(module); global;
         global = LLVMGetNextGlobal(global))
        if (!LLVMIsDeclaration(global) && !starts_with(name_of(global), "llvm."))
            LLVMSetLinkage(global, LLVMInternalLinkage);

    run_passes(module, "globaldce,function(sroa),always-inline,globaldce");
    EACH_FUNCTION (function, module)
        if (is_kernel(function))
            reject_recursion(function);
}
