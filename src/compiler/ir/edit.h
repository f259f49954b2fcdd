/* Making and replacing instructions. */
#pragma once

#include "compiler/ir/ir.h"

typedef ARRAY(LLVMValueRef) value_list;

/* A copy of the list, to walk while the function changes. */
value_list instructions_of(LLVMValueRef function);

/* What it builds gets the position of `inst`. */
void build_before(LLVMBuilderRef builder, LLVMValueRef inst);

void replace_instruction(LLVMValueRef inst, LLVMValueRef value);

void move_to_end(LLVMBuilderRef builder, LLVMValueRef inst, LLVMBasicBlockRef block);
void move_before(LLVMBuilderRef builder, LLVMValueRef inst, LLVMValueRef next);

/* Moves all that precedes an instruction into a new block, which takes over the edges that come
 * in. The phis of successors stay right. */
LLVMBasicBlockRef split_before(LLVMBuilderRef builder, LLVMValueRef inst);

LLVMValueRef first_after_phis(LLVMBasicBlockRef block);
LLVMValueRef first_after_allocas(LLVMValueRef function);

/* Whether it is a stack slot that mem2reg will take. */
bool is_promotable(LLVMValueRef address);

/* A stack slot in the function's entry block. */
LLVMValueRef add_slot(LLVMValueRef function, LLVMTypeRef type);

/* Makes other blocks read a value from a new slot, which it returns; NULL if none uses the value.
 * No phi may. */
LLVMValueRef demote_value(LLVMBuilderRef builder, LLVMValueRef value);

/* Calls an intrinsic that is overloaded on the type of `a`. `b` may be NULL. */
LLVMValueRef build_intrinsic(LLVMBuilderRef builder, const char *name, LLVMValueRef a,
                             LLVMValueRef b);

/* Adds to an integer the bytes that a getelementptr adds to its pointer. */
LLVMValueRef build_offset(LLVMBuilderRef builder, LLVMValueRef sum, LLVMValueRef gep);

/* One of a family of functions, whose name is the prefix and the type of its result. If it is new
 * it gets the attributes, which end in NULL. */
LLVMValueRef declare_by_result(LLVMModuleRef module, const char *prefix, LLVMTypeRef type,
                               const char *const *attributes);

/* A mark stays on an instruction and its copies, until the optimizer rewrites them. */
void set_mark(LLVMValueRef inst, const char *mark);
bool has_mark(LLVMValueRef inst, const char *mark);
/* A mark with a text. That of a value without the mark is NULL. */
void set_mark_text(LLVMValueRef inst, const char *mark, const char *text);
const char *mark_text(LLVMValueRef value, const char *mark);

/* A mark with a number. That of a value without the mark is 0. */
void set_mark_number(LLVMValueRef inst, const char *mark, unsigned number);
unsigned mark_number(LLVMValueRef inst, const char *mark);

/* Marks an atomic or a fence with bits of enum sync. */
#define SYNC_MARK "heddle.sync"

/* Marks a branch that is not the program's, and so is not counted. */
#define ADDED_BRANCH "heddle.added"
/* These mark inline assembly that can switch lanes on, and that of which this is not known. */
#define LANE_SWITCH "heddle.lane_switch"
#define UNKNOWN_CODE "heddle.unknown_code"
