/* What is done to SPIR-V before and after Khronos's translator.
 *
 * Translators fail on debug information that is newer than they are, so positions go through as
 * calls, and what the oldest lacks is said in other words. Its output is then made to look like
 * clang's. */
#pragma once

#include "base/diag.h"
#include "base/file.h"
#include "base/text.h"
#include "compiler/ir/ir.h"

/* Translators differ in the debug information that they read, and fail on the rest. So none gets
 * any. A position goes through as a call, with its line and column, of a function that has this
 * prefix and the file as its name. */
#define POSITION_PREFIX "heddle.position."

/* Of headers whose code counts as a builtin: it gets the position of the line that calls it. */
static inline bool is_library_file(const char *path)
{
    return strstr(path, "/include/sycl/") || strstr(path, "/include/c++/");
}

/* Makes a module fit for the validator and the translator, and spoils the input. That also drops
 * the hints on aliasing, which the validator refuses and barriers would break. */
bool spirv_prepare(struct bytes *module, struct bytes *out, struct diag *diag);

/* Makes of the translator's module one such as clang gives us. */
LLVMModuleRef spirv_import(LLVMModuleRef translated);

/* positions.c: turns those calls into debug information. */
void restore_positions(LLVMModuleRef module);

/* ids.c. The names of the work-item variables start with the first, and are given the second, which
 * is as long. */
#define ID_PREFIX "__spirv_BuiltIn"
#define HIDDEN_ID_PREFIX "__heddle_spirv_"

/* The mangled name of the function that stands for such a variable; NULL for any other name. */
const char *function_for_id(const char *name, const char *prefix);
void restore_ids(LLVMModuleRef module);
