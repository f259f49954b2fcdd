/* clang 22 makes of each kernel an entry for PTX, which only calls a plain function with its body.
 * That function becomes the kernel, as it is with clang 19. */
#include "base/file.h"
#include "compiler/ir/edit.h"
#include "compiler/passes/passes.h"

#include <llvm-c/DebugInfo.h>

static void copy_attributes(LLVMValueRef to, LLVMValueRef from)
{
    unsigned count = LLVMGetAttributeCountAtIndex(from, FUNCTION_ATTRIBUTES);
    LLVMAttributeRef *all = NEW(LLVMAttributeRef, count);
    LLVMGetAttributesAtIndex(from, FUNCTION_ATTRIBUTES, all);
    for (unsigned i = 0; i < count; i++)
        if (LLVMIsStringAttribute(all[i]))
            LLVMAddAttributeAtIndex(to, FUNCTION_ATTRIBUTES, all[i]);
    free((void *)all);
}

static void replace_entry(LLVMValueRef entry, LLVMValueRef body)
{
    size_t length = strlen(name_of(entry));
    const char *name = copy_text(name_of(entry), length);
    copy_attributes(body, entry);
    LLVMReplaceAllUsesWith(entry, body);
    LLVMDeleteFunction(entry);
    LLVMSetValueName2(body, name, length);
    if (LLVMGetSubprogram(body))
        LLVMReplaceMDNodeOperandWith(LLVMMetadataAsValue(llvm_context, LLVMGetSubprogram(body)),
                                     DI_NAME, LLVMMDStringInContext2(llvm_context, name, length));
}

static void make_kernel(LLVMValueRef function)
{
    LLVMSetFunctionCallConv(function, LLVMSPIRKERNELCallConv);
    EACH_USE (use, function)
        if (is_call_target(use))
            LLVMSetInstructionCallConv(LLVMGetUser(use), LLVMSPIRKERNELCallConv);
}

/* A program binary from clang 19 has no such pairs, but LLVM 22 reads its kernels as entries. */
void adopt_kernels(LLVMModuleRef module)
{
    value_list entries = {0};
    EACH_FUNCTION (function, module)
        if (LLVMGetFunctionCallConv(function) == LLVMPTXKernelCallConv)
            PUSH(entries, function);
    EACH (entry, entries) {
        struct path name = path_format("__clang_ocl_kern_imp_%s", name_of(*entry));
        LLVMValueRef body = LLVMGetNamedFunction(module, name.text);
        if (body)
            replace_entry(*entry, body);
        make_kernel(body ? body : *entry);
    }
    ARRAY_FREE(entries);
}
