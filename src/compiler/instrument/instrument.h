/* The compiler's half of `heddle check`: rewrites kernels as module/checks.h describes.
 *
 * An optimizer both hides bugs and invents them, so this works on clang's own output, with nothing
 * done to it but inlining and the promotion of scalars. Builtins that only compute stay calls until
 * afterwards: what happens inside them is not the user's doing.
 *
 * Most of a check is work that is left out. The kernel itself tests a private variable whose
 * address goes nowhere (direct.c). A load that nothing can race with goes through a window that the
 * checker has opened on the object (intervals.c). Subscripts and branches on undefined bits are
 * guards, which call the checker only if a lane fails. */
#pragma once

#include "compiler/ir/ir.h"
#include "module/module.h"

/* Before the builtins are linked. Notes what the source said before that is lost. */
void instrument_prepare(LLVMModuleRef llvm);

struct source_variables {
    struct source_variable {
        LLVMMetadataRef node;
        unsigned flags; /* enum variable_flag */
    } *at;
    uint32_t count, capacity;
};

/* Next, and only for the debugger. */
struct source_variables instrument_mark_source(LLVMModuleRef llvm);

/* Keeps those that only compute from being linked. No pass knows them by their names after this. */
void instrument_hide_builtins(LLVMModuleRef llvm);

/* For kernels whose arguments are bound. Leaves them as inline_calls does. Without the debugger,
 * there are no `variables`. */
void instrument_kernels(LLVMModuleRef llvm, struct module *module,
                        const struct source_variables *variables);

/* Removes the tests that the optimizer has shown to pass. */
void instrument_simplify(LLVMModuleRef llvm, struct module *module);
