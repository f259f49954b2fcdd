/* What the parts of the LLVM front end share.
 *
 * An LLVM value becomes one register for each scalar in it, its "parts". An i1 is a mask. Any other
 * integer, and a half, is zero-extended to 32 or 64 bits. */
#pragma once

#include "compiler/lower/lower.h"

struct lowering {
    struct kernel_info *kernel;
    struct lir_program *program;
    const struct cfg *cfg;
    const struct divergence *divergence;
    struct constant_data *data;
    LLVMTargetDataRef layout;
    bool verify;

    struct map values; /* LLVM value to its place in `parts`, plus one */
    ARRAY(lir_reg *) parts;
    struct map inputs[LIR_INPUT_COUNT][LIR_CLASS_COUNT];
    struct map low_words; /* of values that have one of their own; see addresses.c */
    struct map guarded;   /* by test: the last block that has it, plus one */
    struct map local_offsets;
    struct map indexing;    /* by instruction, as lir_guest's `indexes` */
    struct map file_names;  /* plus one */
    ARRAY(uint32_t) labels; /* the block that each label has come to stand for */

    /* The instruction being lowered. */
    LLVMValueRef inst;
    bool is_uniform;
    bool is_counted; /* false while emitting bookkeeping */
    uint32_t guest;  /* 0 until it has an op */
};

/* emit.c: registers, ops and blocks. */

/* Fills entry 0 of each table. */
void start_program(struct lowering *l, LLVMValueRef function);

lir_reg new_reg(struct lowering *l, enum lir_class class);
lir_reg input_reg(struct lowering *l, enum lir_input input, enum lir_class class, uint64_t value);
/* An integer of that width; for a width of 1, a mask of no lanes or all. */
lir_reg constant(struct lowering *l, unsigned bits, uint64_t value);
bool is_constant(const struct lowering *l, lir_reg reg, uint64_t value);

void start_instruction(struct lowering *l, LLVMValueRef inst);
void append(struct lowering *l, struct lir_inst inst);
/* A computing or mask op, into a new register that is a scalar if it can be. */
lir_reg emit3(struct lowering *l, enum lir_op op, lir_reg a, lir_reg b, lir_reg c);
#define emit2(l, op, a, b) emit3(l, op, a, b, 0)
#define emit1(l, op, a) emit3(l, op, a, 0, 0)
/* The operands are those that it reads, and then those that it writes. */
void emit_call(struct lowering *l, enum helper helper, const lir_reg *operands, unsigned reads,
               unsigned writes);

/* Only its entry in the program's calls, whose index it returns. */
uint32_t add_call(struct lowering *l, enum helper helper, const lir_reg *operands, unsigned reads,
                  unsigned writes);

typedef uint32_t label;
label new_label(struct lowering *l);
void start_block(struct lowering *l, label name);
void end_block(struct lowering *l, struct lir_inst terminator, label first, label second);
void resolve_labels(struct lowering *l);

/* The 64-bit twin of a 32-bit op, where `bits` calls for it. */
static inline enum lir_op int_op(enum lir_op op, unsigned bits)
{
    return bits > 32 ? op + (LIR_mov_i64 - LIR_mov_i32) : op;
}

static inline enum lir_op real_op(enum lir_op op, unsigned bits)
{
    return bits > 32 ? op + (LIR_sqrt_f64 - LIR_sqrt_f32) : op;
}

static inline enum lir_class class_for(unsigned bits, bool vector)
{
    return lir_class_of(bits == 1 ? LIR_MASK : bits > 32 ? LIR_I64 : LIR_I32, vector);
}

/* values.c: LLVM values as parts. */

struct part {
    unsigned bits;
    bool is_real;
    uint32_t offset; /* in memory */
};

typedef ARRAY(struct part) part_list;

/* The caller frees it. */
part_list shape_of(const struct lowering *l, LLVMTypeRef type);
unsigned part_count(LLVMTypeRef type);
/* Of a scalar, or of the elements of a vector. */
unsigned bits_of(const struct lowering *l, LLVMValueRef value);
const lir_reg *parts_of(struct lowering *l, LLVMValueRef value);
void define(struct lowering *l, LLVMValueRef value, lir_reg *parts);
/* One part of an operand; a scalar operand serves for every part. */
lir_reg operand_part(struct lowering *l, LLVMValueRef value, unsigned operand, unsigned part);

/* constants.c: constants, and the memory that variables outside functions live in. */

void lower_constant(struct lowering *l, LLVMValueRef value, lir_reg *parts);
/* Before any constant. Does nothing the second time. */
void place_global_variables(struct lowering *l, LLVMModuleRef module);

/* integer.c: arithmetic at any width up to 64 bits. */

lir_reg mask_and(struct lowering *l, lir_reg a, lir_reg b);
lir_reg mask_or(struct lowering *l, lir_reg a, lir_reg b);
lir_reg mask_not(struct lowering *l, lir_reg a);
lir_reg choose(struct lowering *l, unsigned bits, lir_reg condition, lir_reg a, lir_reg b);
lir_reg resize(struct lowering *l, lir_reg a, unsigned from, unsigned to, bool is_signed);
/* `op` is the 32-bit form of a binary op or comparison, which also says how to read the signs. */
lir_reg integer_op(struct lowering *l, enum lir_op op, unsigned bits, lir_reg a, lir_reg b);
lir_reg integer_op_with(struct lowering *l, enum lir_op op, unsigned bits, lir_reg a, uint64_t b);
lir_reg integer_compare(struct lowering *l, LLVMIntPredicate predicate, unsigned bits, lir_reg a,
                        lir_reg b);

/* real.c: floating point of 16, 32 and 64 bits. */

/* `op` is the f32 form; missing operands are 0. */
lir_reg real_arithmetic(struct lowering *l, enum lir_op op, unsigned bits, lir_reg a, lir_reg b,
                        lir_reg c);
lir_reg real_compare(struct lowering *l, LLVMRealPredicate predicate, unsigned bits, lir_reg a,
                     lir_reg b);
lir_reg real_resize(struct lowering *l, lir_reg a, unsigned from, unsigned to);
lir_reg real_from_integer(struct lowering *l, lir_reg a, unsigned from, unsigned to,
                          bool is_signed);
lir_reg integer_from_real(struct lowering *l, lir_reg a, unsigned from, unsigned to,
                          bool is_signed);
/* `classes` is as for llvm.is.fpclass. */
lir_reg real_is_class(struct lowering *l, unsigned bits, lir_reg a, unsigned classes);

static inline uint64_t sign_bit(unsigned bits)
{
    return UINT64_C(1) << (bits - 1);
}

/* Each of these lowers an instruction into `result`, which has room for its parts. */

/* operations.c: all that the others leave; also takes a constant expression. */
void lower_operation(struct lowering *l, LLVMValueRef inst, lir_reg *result);
/* addresses.c */
void lower_address(struct lowering *l, LLVMValueRef gep, lir_reg *result);
/* For an instruction that has been lowered. */
void lower_low_word(struct lowering *l, LLVMValueRef inst);
bool has_low_word(const struct lowering *l, LLVMValueRef value);
/* Of an integer or a pointer. The sign matters if it is narrower. */
lir_reg low_word_of(struct lowering *l, LLVMValueRef value, bool is_signed);
/* As wide as a pointer. */
lir_reg address_input(struct lowering *l, enum lir_input input, uint64_t value);

/* indexing.c: fills in `indexing`. */
void find_indexing(struct lowering *l, LLVMValueRef function);

/* guards.c: before an access. For the checker it also tests a pointer of 32 bits. */
void guard_pointer(struct lowering *l, LLVMValueRef pointer, enum helper helper);

/* memory.c */
void lower_alloca(struct lowering *l, LLVMValueRef inst, lir_reg *result);
void lower_load(struct lowering *l, LLVMValueRef inst, lir_reg *result);
void lower_store(struct lowering *l, LLVMValueRef inst);
void lower_atomic(struct lowering *l, LLVMValueRef inst, lir_reg *result);
/* calls.c */
void lower_call(struct lowering *l, LLVMValueRef call, lir_reg *result);
/* special.c */
lir_reg lower_special(struct lowering *l, LLVMValueRef call);
/* intrinsics.c */
void lower_intrinsic(struct lowering *l, LLVMValueRef call, lir_reg *result);

_Noreturn void reject_unsupported(const struct lowering *l, LLVMValueRef what);
