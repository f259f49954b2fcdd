/* From clang's output to kernels that a back end can take, in the order that they run. */
#pragma once

#include "compiler/ir/ir.h"
#include "module/module.h"

/* Comes before anything asks which functions are kernels, and after programs are linked. */
void adopt_kernels(LLVMModuleRef module);

/* Brings in the functions of a bitcode library that the module lacks. */
void link_needed(LLVMModuleRef module, LLVMMemoryBufferRef library);

/* Before and after the optimizer, so that lanes in step do what the source says. A sub-group
 * function, and a write in a loop that polls, stay in their iteration of the loop, also before a
 * `break` or `return`. The first needs the blocks as clang made them. */
void hold_in_loops(LLVMModuleRef module);
void remove_pins(LLVMModuleRef module);

/* Before and after all that simplifies, so that dividing by zero gives a value and does no more. */
void guard_divisions(LLVMModuleRef module);
void unguard_divisions(LLVMModuleRef module);

/* Replaces calls of the atomics, fences and barriers of OpenCL C 2.0. */
void expand_atomics(LLVMModuleRef module);

/* Replaces calls of the sub-group reductions and scans by ballots and shuffles. */
void expand_folds(LLVMModuleRef module);

/* Before the builtins are linked. Gives the special unit, if there is one, the calls that may be
 * approximate, and marks those of the other routines in module/maths.h for builtin_of. */
void choose_maths(LLVMModuleRef module, bool has_special_unit);

/* Defines the builtin functions that the module uses. */
void link_builtins(LLVMModuleRef module);

/* Leaves kernels that call nothing but intrinsics and primitives. */
void inline_calls(LLVMModuleRef module);
/* The same, where that pass is all that may turn variables into values. */
void inline_calls_after(LLVMModuleRef module, const char *promotion);

/* Describes a kernel and its arguments, and makes it read them from PARAMETERS_NAME. Without
 * `has_partial_groups` the machine's work-groups all have the size that was enqueued. */
struct kernel_info bind_arguments(LLVMValueRef function, bool has_partial_groups);

/* Removes private copies of constant memory that never change, such as most struct arguments. */
void read_in_place(LLVMValueRef function);

/* Before and after the optimizer, so that a uniform and a divergent branch that it merges have the
 * position of the divergent one. The second needs a function that is fit for the analysis. */
typedef ARRAY(LLVMMetadataRef) branch_places;
branch_places note_branch_places(LLVMModuleRef module);
void place_merged_branches(LLVMValueRef function, const branch_places *places);

/* Replaces memcpy, memmove and memset by loads and stores. */
void expand_copies(LLVMModuleRef module);

/* Leaves no load, store or atomic with a generic pointer. Needs copies to be expanded. */
void resolve_generic(LLVMModuleRef module);

/* Turns pointers of 64 bits that a loop advances into offsets. */
void index_pointers(LLVMModuleRef module);

/* Replaces each switch by branches that have its position. */
void lower_switches(LLVMModuleRef module);

/* Replaces a phi of copies of one sum by the sum. Needs loops with one latch, and breaks LCSSA. */
void merge_increments(LLVMModuleRef module);

/* Makes one atomic for a warp of those that its lanes do at one address. The lanes get the values
 * that they would have got by going in order. The function must be fit for the analysis, and stays
 * so. */
void optimize_atomics(LLVMValueRef function);
/* Whether it combines that kind of atomic, given a uniform address. */
bool can_combine_atomic(LLVMValueRef atomic);

/* Fills in what occupancy depends on: the kernel's registers, and whether it has a barrier. */
void estimate_resources(LLVMValueRef function, struct kernel_info *kernel);

/* For kernel_info, before the checker has made calls of the accesses. */
bool polls_global_memory(LLVMValueRef function);

/* LLVM's passes that bring control flow into the form that analysis/cfg.h needs. The first
 * loop-simplify is for fix-irreducible, which breaks the phis of an entry that jumps to itself. */
#define NORMALIZE_LOOPS "lower-switch,loop-simplify,fix-irreducible,loop-simplify"
