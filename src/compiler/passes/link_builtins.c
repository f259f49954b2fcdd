/* The builtin library is libclc, behind our own (builtins/), which fills its gaps and overrides it.
 * Both are read lazily: parsing all of libclc would take a second. */
#include "compiler/passes/passes.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>

#pragma clang diagnostic ignored "-Wc23-extensions"

_Alignas(8) static const unsigned char OWN_LIBRARY[] = {
#embed "builtins.bc"
};

/* A builtin of ours may wrap libclc's, which it then calls by a name with this prefix. */
static const char WRAPPED[] = "libclc.";

static void rename_wrapped(LLVMModuleRef module, LLVMModuleRef libclc)
{
    EACH_FUNCTION (function, module) {
        const char *name = name_of(function);
        if (starts_with(name, WRAPPED))
            LLVMSetValueName2(LLVMGetNamedFunction(libclc, name + strlen(WRAPPED)), name,
                              strlen(name));
    }
}

/* Brings in the functions that the module lacks, and only those. */
static void link_library(LLVMModuleRef module, LLVMMemoryBufferRef bitcode, bool is_libclc)
{
    LLVMModuleRef library;
    if (LLVMGetBitcodeModuleInContext2(LLVMGetModuleContext(module), bitcode, &library))
        internal_error("a builtin library is unreadable");
    if (is_libclc)
        rename_wrapped(module, library);
    EACH_FUNCTION (function, library)
        if (!LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage)
            LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
    if (LLVMLinkModules2(module, library))
        internal_error("a builtin library does not link");
}

void link_needed(LLVMModuleRef module, LLVMMemoryBufferRef library)
{
    link_library(module, library, false);
}

static void link_own_library(LLVMModuleRef module)
{
    link_library(module,
                 LLVMCreateMemoryBufferWithMemoryRange((const char *)OWN_LIBRARY,
                                                       sizeof OWN_LIBRARY, "builtins", false),
                 false);
}

static bool lacks_builtins(LLVMModuleRef module)
{
    EACH_FUNCTION (function, module)
        if (LLVMIsDeclaration(function) &&
            (starts_with(name_of(function), "_Z") || starts_with(name_of(function), WRAPPED)))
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
    link_library(module, libclc, true);
    link_own_library(module); /* libclc calls the work-item functions */
}
