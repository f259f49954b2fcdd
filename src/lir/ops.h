/* Every operation of the lane IR, with its result type and then its operand types.
 *
 * This table yields the enum, the printer's names, the verifier's rules and the interpreter's
 * handlers. What a computing op means is in engine/ops/, under the same name. */
#pragma once

/* clang-format off */

#define LIR_INT_OPS(OP1, OP2, OP3, t, T) \
    OP1(mov_##t,      T, T)              \
    OP1(clz_##t,      T, T)              \
    OP1(ctz_##t,      T, T)              \
    OP1(popcount_##t, T, T)              \
    OP2(add_##t,      T, T, T)           \
    OP2(sub_##t,      T, T, T)           \
    OP2(mul_##t,      T, T, T)           \
    OP2(div_##t,      T, T, T)           \
    OP2(udiv_##t,     T, T, T)           \
    OP2(rem_##t,      T, T, T)           \
    OP2(urem_##t,     T, T, T)           \
    OP2(and_##t,      T, T, T)           \
    OP2(or_##t,       T, T, T)           \
    OP2(xor_##t,      T, T, T)           \
    OP2(shl_##t,      T, T, T)           \
    OP2(shr_##t,      T, T, T)           \
    OP2(ushr_##t,     T, T, T)           \
    OP2(rotl_##t,     T, T, T)           \
    OP2(sext_##t,     T, T, T)           \
    OP2(min_##t,      T, T, T)           \
    OP2(max_##t,      T, T, T)           \
    OP2(umin_##t,     T, T, T)           \
    OP2(umax_##t,     T, T, T)           \
    OP2(eq_##t,       MASK, T, T)        \
    OP2(ne_##t,       MASK, T, T)        \
    OP2(lt_##t,       MASK, T, T)        \
    OP2(le_##t,       MASK, T, T)        \
    OP2(ult_##t,      MASK, T, T)        \
    OP2(ule_##t,      MASK, T, T)        \
    OP3(mad_##t,      T, T, T, T)        \
    OP3(select_##t,   T, MASK, T, T)

#define LIR_FLOAT_OPS(OP1, OP2, OP3, t, T) \
    OP1(sqrt_##t,     T, T)                \
    OP1(floor_##t,    T, T)                \
    OP1(ceil_##t,     T, T)                \
    OP1(trunc_##t,    T, T)                \
    OP1(rint_##t,     T, T)                \
    OP1(round_##t,    T, T)                \
    OP1(t##_from_i32, T, I32)              \
    OP1(t##_from_u32, T, I32)              \
    OP1(t##_from_i64, T, I64)              \
    OP1(t##_from_u64, T, I64)              \
    OP1(i32_from_##t, I32, T)              \
    OP1(u32_from_##t, I32, T)              \
    OP1(i64_from_##t, I64, T)              \
    OP1(u64_from_##t, I64, T)              \
    OP1(f16_from_##t, I32, T)              \
    OP2(add_##t,      T, T, T)             \
    OP2(sub_##t,      T, T, T)             \
    OP2(mul_##t,      T, T, T)             \
    OP2(div_##t,      T, T, T)             \
    OP2(min_##t,      T, T, T)             \
    OP2(max_##t,      T, T, T)             \
    OP2(eq_##t,       MASK, T, T)          \
    OP2(ne_##t,       MASK, T, T)          \
    OP2(lt_##t,       MASK, T, T)          \
    OP2(le_##t,       MASK, T, T)          \
    OP3(fma_##t,      T, T, T, T)          \
    OP3(signaling_fma_##t, T, T, T, T)

/* Pure functions of one lane. They cannot fault, and they write every lane, active or not. Any
 * operand may be a scalar; the result may be one if all operands are. */
#define LIR_COMPUTE_OPS(OP1, OP2, OP3)      \
    LIR_INT_OPS(OP1, OP2, OP3, i32, I32)    \
    LIR_INT_OPS(OP1, OP2, OP3, i64, I64)    \
    LIR_FLOAT_OPS(OP1, OP2, OP3, f32, F32)  \
    LIR_FLOAT_OPS(OP1, OP2, OP3, f64, F64)  \
    OP1(i64_from_i32, I64, I32)             \
    OP1(i64_from_u32, I64, I32)             \
    OP1(i32_from_i64, I32, I64)             \
    OP1(f64_from_f32, F64, F32)             \
    OP1(f32_from_f64, F32, F64)             \
    OP1(f32_from_f16, F32, I32)             \
    OP1(nan_to_infinity, I32, F32)

/* Ops on the warp as a whole: name, kind, result, three operands, successors.
 * "Chosen" lanes are the active ones that are in the mask operand or, with `invert`, not in it. */
#define LIR_WARP_OPS(OP)                                                                          \
    OP(mov_mask,    MASK,    MASK, MASK, NONE, NONE, 0)                                           \
    OP(and_mask,    MASK,    MASK, MASK, MASK, NONE, 0)                                           \
    OP(or_mask,     MASK,    MASK, MASK, MASK, NONE, 0)                                           \
    OP(xor_mask,    MASK,    MASK, MASK, MASK, NONE, 0)                                           \
    /* The value in the lowest active lane, as a scalar. */                                       \
    OP(first_i32,   FIRST,   I32,  I32,  NONE, NONE, 0)                                           \
    OP(first_i64,   FIRST,   I64,  I64,  NONE, NONE, 0)                                           \
    /* Each lane gets the lane of the first operand that the second names, active or not.         \
     * That number counts modulo the layout's width. */                                           \
    OP(shuffle_i32, SHUFFLE, I32,  I32,  I32,  NONE, 0)                                           \
    /* The chosen lanes, as the bits of a scalar. */                                              \
    OP(ballot,      BALLOT,  I64,  MASK, NONE, NONE, 0)                                           \
    /* Copies into the chosen lanes; the others keep their value. */                              \
    OP(merge_i32,   MERGE,   I32,  MASK, I32,  NONE, 0)                                           \
    OP(merge_i64,   MERGE,   I64,  MASK, I64,  NONE, 0)                                           \
    OP(merge_mask,  MERGE,   MASK, MASK, MASK, NONE, 0)                                           \
    /* At the first operand plus `imm`, at any alignment. Narrow loads fill with zeros. */        \
    OP(load_8,      LOAD,    I32,  I32,  NONE, NONE, 0)                                           \
    OP(load_16,     LOAD,    I32,  I32,  NONE, NONE, 0)                                           \
    OP(load_32,     LOAD,    I32,  I32,  NONE, NONE, 0)                                           \
    OP(load_64,     LOAD,    I64,  I32,  NONE, NONE, 0)                                           \
    OP(store_8,     STORE,   NONE, I32,  I32,  NONE, 0)                                           \
    OP(store_16,    STORE,   NONE, I32,  I32,  NONE, 0)                                           \
    OP(store_32,    STORE,   NONE, I32,  I32,  NONE, 0)                                           \
    OP(store_64,    STORE,   NONE, I32,  I64,  NONE, 0)                                           \
    /* Address, operand, value to compare with; `imm` is a lir_atomic. Lanes go in order. */      \
    OP(atomic_32,   ATOMIC,  I32,  I32,  I32,  I32,  0)                                           \
    OP(atomic_64,   ATOMIC,  I64,  I32,  I64,  I64,  0)                                           \
    /* Other host threads see the accesses before it first. */                                    \
    OP(fence,       FENCE,   NONE, NONE, NONE, NONE, 0)                                           \
    /* Calls the front end's helper as calls[imm] describes. */                                   \
    OP(call,        CALL,    NONE, NONE, NONE, NONE, 0)                                           \
    /* The same, but only if in some active lane the first operand less the second, without a     \
     * sign, reaches the third. Those two are scalars. The call's reads start with all three. */  \
    OP(guard_i32,   CALL,    NONE, I32,  I32,  I32,  0)                                           \
    OP(guard_i64,   CALL,    NONE, I64,  I64,  I64,  0)                                           \
    OP(jump,        CONTROL, NONE, NONE, NONE, NONE, 1)                                           \
    /* All lanes take the first successor if any lane is chosen, else the second. */              \
    OP(branch,      CONTROL, NONE, MASK, NONE, NONE, 2)                                           \
    /* Adds the lanes not chosen to the result and goes on with the chosen ones: at the first     \
     * successor or, if there are none, the second. */                                            \
    OP(split,       CONTROL, MASK, MASK, NONE, NONE, 2)                                           \
    /* Adds all active lanes to the result and goes on with none. */                              \
    OP(park,        CONTROL, MASK, NONE, NONE, NONE, 1)                                           \
    /* Makes the lanes in the result active too, clears it, and goes on as split does. */         \
    OP(join,        CONTROL, MASK, NONE, NONE, NONE, 2)                                           \
    /* Waits until every warp of the group has reached a barrier or has ended. */                 \
    OP(barrier,     CONTROL, NONE, NONE, NONE, NONE, 1)                                           \
    OP(exit,        CONTROL, NONE, NONE, NONE, NONE, 0)                                           \
    /* The warp's reconvergence stack, as engine/splits.h has it, with `imm` as the tag. The      \
     * first gives its depth, and takes the second successor if it is full. The last two take     \
     * that if they can do nothing. */                                                            \
    OP(depth,       CONTROL, I32,  NONE, NONE, NONE, 2)                                           \
    OP(push,        CONTROL, NONE, MASK, NONE, NONE, 1)                                           \
    OP(pop,         CONTROL, NONE, NONE, NONE, NONE, 2)                                           \
    OP(resume,      CONTROL, NONE, NONE, NONE, NONE, 2)

#define LIR_ATOMICS(X)                                                                             \
    X(add) X(sub) X(and) X(or) X(xor) X(min) X(max) X(umin) X(umax) X(exchange) X(compare_exchange) \
    X(fadd) X(fmin) X(fmax)

/* clang-format on */
