/* The ops for one instruction. */
#pragma once

#include "target/vc4/isa/translate.h"

/* State that is worth computing only if something reads it: a bit for each flag, and each latch. */
enum { ALL_FLAGS = (1 << FLAG_COUNT) - 1, MUL_LATCH = 2 };

/* No instruction needs more. */
enum { CONSTANTS_AT_ONCE = 24 };

struct vc4_emitter {
    struct lir_program *program;
    bool reads_ahead;
    uint32_t guest;
    unsigned uniforms_ahead;                /* that are left; to be cleared for each block */
    lir_reg next_row, next_mask, next_word; /* of the scratch registers */
    bool failed;
};

/* emit.c. `wanted` is the state that is live after the instruction; the second gives that before.
 */
void vc4_emit(struct vc4_emitter *e, struct vc4_guest guest, unsigned branch_set, unsigned wanted);
unsigned vc4_wanted_before(union vc4_inst inst, unsigned wanted);
void vc4_emit_refusal(struct vc4_emitter *e);

/* emitter.c. The first two give a new scratch register, unless the op has no result. */
lir_reg vc4_op(struct vc4_emitter *e, enum lir_op op, lir_reg a, lir_reg b, lir_reg c);
lir_reg vc4_call(struct vc4_emitter *e, enum vc4_helper helper, unsigned argument, lir_reg a,
                 lir_reg b);
void vc4_op_into(struct vc4_emitter *e, enum lir_op op, lir_reg to, lir_reg a, lir_reg b);
lir_reg vc4_constant(struct vc4_emitter *e, uint64_t value, enum lir_class class);
lir_reg vc4_as_row(struct vc4_emitter *e, lir_reg value);

#define OP1(op, a) vc4_op(e, LIR_##op, a, 0, 0)
#define OP2(op, a, b) vc4_op(e, LIR_##op, a, b, 0)
#define SELECT(mask, a, b) vc4_op(e, LIR_select_i32, mask, a, b)
#define WORD(value) vc4_constant(e, (uint32_t)(value), LIR_SCALAR32)
#define REAL(value) WORD(__builtin_bit_cast(uint32_t, (float)(value)))
#define NO_LANES vc4_constant(e, 0, LIR_MASK_REG)

/* What a unit has made of its operands. */
struct vc4_work {
    struct vc4_alu alu;
    lir_reg a, b, value;
};

/* emit_alu.c. The value may be one of the operands. */
lir_reg vc4_emit_op(struct vc4_emitter *e, const struct vc4_work *w);
lir_reg vc4_emit_flag(struct vc4_emitter *e, const struct vc4_work *w, enum vc4_flag flag);

/* emit_packing.c. A pack keeps the rest of `old`, if that is not 0. */
lir_reg vc4_emit_unpack(struct vc4_emitter *e, lir_reg value, unsigned mode, bool gives_float);
lir_reg vc4_emit_pack(struct vc4_emitter *e, const struct vc4_work *w, unsigned mode, lir_reg old);
lir_reg vc4_emit_colour_pack(struct vc4_emitter *e, lir_reg value, unsigned mode, lir_reg old);
