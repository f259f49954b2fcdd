/* Making and replacing instructions. */
#pragma once

#include "compiler/ir/ir.h"

typedef ARRAY(LLVMValueRef) value_list;

static inline LLVMContextRef context_of(LLVMValueRef value)
{
    return LLVMGetTypeContext(LLVMTypeOf(value));
}

/* A copy of the list, to walk while the function changes. */
value_list instructions_of(LLVMValueRef function);

/* What it builds gets the position of `inst`. */
void build_before(LLVMBuilderRef builder, LLVMValueRef inst);

void replace_instruction(LLVMValueRef inst, LLVMValueRef value);

void move_to_end(LLVMBuilderRef builder, LLVMValueRef inst, LLVMBasicBlockRef block);

/* Moves all that precedes an instruction into a new block, which takes over the edges that come
 * in. The phis of successors stay right. */
LLVMBasicBlockRef split_before(LLVMBuilderRef builder, LLVMValueRef inst);

/* A mark stays on an instruction and its copies, until the optimizer rewrites them. */
void set_mark(LLVMValueRef inst, const char *mark);
bool has_mark(LLVMValueRef inst, const char *mark);

/* Marks a branch that is not the program's, and so is not counted. */
#define ADDED_BRANCH "heddle.added"
