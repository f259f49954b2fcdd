/* Builds reductions and scans over the lanes of a warp, from the primitives of compiler/ir/ir.h.
 * They have no branches, hold for warps of any width, and read only the lanes that take part. */
#pragma once

#include "compiler/ir/edit.h"

/* clang-format off */
enum fold {
    FOLD_ADD, FOLD_MUL, FOLD_AND, FOLD_OR, FOLD_XOR,
    FOLD_MIN, FOLD_MAX, /* of signed integers, or of reals */
    FOLD_UMIN, FOLD_UMAX,
};
/* clang-format on */

/* A place in the code, and the lanes that take part there. */
struct wave {
    LLVMBuilderRef builder;
    LLVMModuleRef module;
    LLVMValueRef lane;
    LLVMValueRef members; /* 64 bits: active lanes, with this one, that all have the same members */
    bool is_whole;        /* they are all the active lanes */
};

/* Starts with all active lanes, and builds before the instruction. */
struct wave wave_before(LLVMBuilderRef builder, LLVMValueRef inst);
/* Keeps the lanes in this lane's aligned run of `size`, which is a power of two. */
void wave_cluster(struct wave *wave, LLVMValueRef size);

/* As words: how many members there are, and how many of them are below this lane. */
LLVMValueRef wave_count(const struct wave *wave);
LLVMValueRef wave_rank(const struct wave *wave);

/* The value, of any scalar type, in the lowest or the highest member. */
LLVMValueRef wave_first(const struct wave *wave, LLVMValueRef value);
LLVMValueRef wave_last(const struct wave *wave, LLVMValueRef value);
/* That in the member before this lane; the lowest gets `otherwise`. */
LLVMValueRef wave_previous(const struct wave *wave, LLVMValueRef value, LLVMValueRef otherwise);

/* The fold of the values in the members up to and including this lane. */
LLVMValueRef wave_scan(const struct wave *wave, enum fold fold, LLVMValueRef value);

LLVMValueRef fold_pair(const struct wave *wave, enum fold fold, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef fold_identity(enum fold fold, LLVMTypeRef type);
