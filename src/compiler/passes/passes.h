/* From clang's output to kernels that a back end can take, in the order that they run. */
#pragma once

#include "compiler/ir.h"
#include "module/module.h"

/* Brings in the functions that the module lacks, and only those. */
void link_library(LLVMModuleRef module, LLVMMemoryBufferRef bitcode);

/* Defines the builtin functions that the module uses. */
void link_builtins(LLVMModuleRef module);

/* Leaves kernels that call nothing but intrinsics and primitives. */
void inline_calls(LLVMModuleRef module);

/* Describes a kernel and its arguments, and makes it read them from PARAMETERS_NAME. */
struct kernel_info bind_arguments(LLVMValueRef function);

/* Replaces memcpy, memmove and memset by loads and stores. */
void expand_copies(LLVMModuleRef module);

/* LLVM's passes that bring control flow into the form that analysis/cfg.h needs. */
#define NORMALIZE_LOOPS "lower-switch,fix-irreducible,loop-simplify"
