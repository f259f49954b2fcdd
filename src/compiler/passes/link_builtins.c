/* The builtin library is libclc, behind our own (builtins/), which fills its gaps and overrides it.
 * Both are read lazily: parsing all of libclc would take a second. */
#include "compiler/passes/passes.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>

#pragma clang diagnostic ignored "-Wc23-extensions"

_Alignas(8) static const unsigned char OWN_LIBRARY[] = {
#embed "builtins.bc"
};

void link_library(LLVMModuleRef module, LLVMMemoryBufferRef bitcode)
{
    LLVMModuleRef library;
    if (LLVMGetBitcodeModuleInContext2(LLVMGetModuleContext(module), bitcode, &library))
        internal_error("a builtin library is unreadable");
    EACH_FUNCTION (function, library)
        if (!LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage)
            LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
    if (LLVMLinkModules2(module, library))
        internal_error("a builtin library does not link");
}

static void link_own_library(LLVMModuleRef module)
{
    link_library(module, LLVMCreateMemoryBufferWithMemoryRange(
                             (const char *)OWN_LIBRARY, sizeof OWN_LIBRARY, "builtins", false));
}

static bool lacks_builtins(LLVMModuleRef module)
{
    EACH_FUNCTION (function, module)
        if (LLVMIsDeclaration(function) && starts_with(name_of(function), "_Z"))
            return true;
    return false;
}

void link_builtins(LLVMModuleRef module)
{
    link_own_library(module);
    if (!lacks_builtins(module))
        return;

    LLVMMemoryBufferRef libclc;
    char *message;
    if (LLVMCreateMemoryBufferWithContentsOfFile(LIBCLC_PATH, &libclc, &message))
        reject(NULL, "cannot read the builtin library " LIBCLC_PATH ": %s; install libclc-19",
               message);
    link_library(module, libclc);
    link_own_library(module); /* libclc calls the work-item functions */
}
