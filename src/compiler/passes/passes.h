/* From clang's output to kernels that a back end can take, in the order that they run. */
#pragma once

#include "compiler/ir.h"
#include "module/module.h"

/* Brings in the functions of a bitcode library that the module lacks. */
void link_needed(LLVMModuleRef module, LLVMMemoryBufferRef library);

/* Defines the builtin functions that the module uses. */
void link_builtins(LLVMModuleRef module);

/* Leaves kernels that call nothing but intrinsics and primitives. */
void inline_calls(LLVMModuleRef module);
/* The same, where that pass is all that may turn variables into values. */
void inline_calls_after(LLVMModuleRef module, const char *promotion);

/* Describes a kernel and its arguments, and makes it read them from PARAMETERS_NAME. */
struct kernel_info bind_arguments(LLVMValueRef function);

/* Before and after all that simplifies, so that dividing by zero gives a value and does no more. */
void guard_divisions(LLVMModuleRef module);
void unguard_divisions(LLVMModuleRef module);

/* Replaces memcpy, memmove and memset by loads and stores. */
void expand_copies(LLVMModuleRef module);

/* LLVM's passes that bring control flow into the form that analysis/cfg.h needs. */
#define NORMALIZE_LOOPS "lower-switch,fix-irreducible,loop-simplify"
