/* Making and reading inline assembly, stack slots and calls. */
#pragma once

#include "compiler/ir/edit.h"

/* The comments that runtime/include/vx_intrinsics.h explains. */
#define SAYS_UNIFORM " # uniform"
#define SAYS_NO_NEW_LANES " # no new lanes"
/* And one for our own use: the result varies only if an operand does. */
#define SAYS_AS_OPERANDS " # as its operands"

/* A stack slot in the function's entry block. */
LLVMValueRef add_slot(LLVMValueRef function, LLVMTypeRef type);

struct assembly {
    const char *text, *constraints;
    LLVMTypeRef result;      /* NULL for none */
    LLVMValueRef operand[2]; /* NULL for none */
    bool is_pure;            /* else it is never moved, copied or dropped */
};

LLVMValueRef build_assembly(LLVMBuilderRef builder, struct assembly assembly);

/* The text of a call of inline assembly; NULL for any other value. */
const char *assembly_text(LLVMValueRef value);

static inline bool assembly_says(LLVMValueRef value, const char *comment)
{
    return assembly_text(value) && strstr(assembly_text(value), comment + 1);
}

/* Whether it is inline assembly that may switch lanes on. */
bool may_add_lanes(LLVMValueRef inst);

bool is_indirect_call(LLVMValueRef value);
/* Whether a use of a function is as the target of a call. */
bool is_call_target(LLVMUseRef use);
/* Whether it has any other use. */
bool is_pointed_to(LLVMValueRef function);
