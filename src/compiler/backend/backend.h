/* The Vortex back end: stock LLVM for RISC-V, with our passes before it and after it. */
#pragma once

#include "compiler/ir/ir.h"
#include "module/module.h"
#include "target/vortex/isa/version.h"

/* For the members of archives: makes each definition yield to any other, and lets the linker drop
 * it.
 */
void vortex_prepare_member(LLVMModuleRef llvm);
/* Before the optimizer. Code in ELF files uses the names, which have line ends between them. */
void vortex_prepare_c(LLVMModuleRef llvm, const char *used_names);
/* Before the builtins are linked: rejects what the device does not offer, and marks the kernels
 * that cannot tell in which groups they run. */
void vortex_check_kernels(LLVMModuleRef llvm);
/* After bind_arguments, and before the optimizer. */
void vortex_prepare_kernel(LLVMValueRef kernel);

/* For a kernel whose calls are inlined: rejects the wave operations that the version lacks. */
void vortex_check_waves(LLVMValueRef kernel, const struct vortex_version *version);

/* Both take an optimized module and append an object file. The second also fills in what `module`
 * says of each kernel's memory and position. */
void vortex_compile_c(LLVMModuleRef llvm, const struct vortex_version *version,
                      struct bytes *object);
void vortex_compile_kernels(LLVMModuleRef llvm, const struct vortex_version *version,
                            struct module *module, struct bytes *object);

/* For a debugger, in code that is not to be optimized: before anything is inlined or promoted. */
void vortex_keep_variables(LLVMModuleRef llvm);

/* Gives LANE_SWITCH to the inline assembly that has a tmc or a pred, and UNKNOWN_CODE to that which
 * does not assemble by itself. */
void vortex_mark_lane_switches(LLVMModuleRef llvm, const struct vortex_version *version);

/* Rejects a name that it cannot compile for. */
const struct vortex_version *vortex_version_named(const char *name);
