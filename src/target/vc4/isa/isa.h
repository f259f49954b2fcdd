/* The instructions of a VideoCore IV's QPU, as section 3 of Broadcom's reference guide has them. */
#pragma once

#include "base/util.h"

enum { VC4_LANES = 16, VC4_ALL_LANES = 0xffff, VC4_INST_SIZE = 8 };
enum { VC4_BRANCH_SLOTS = 3, VC4_END_SLOTS = 2 };

/* The fields have the guide's names. */
union vc4_inst {
    uint64_t word;
    struct {
        uint64_t mul_b : 3, mul_a : 3, add_b : 3, add_a : 3, raddr_b : 6, raddr_a : 6, op_add : 5,
            op_mul : 3, waddr_mul : 6, waddr_add : 6, ws : 1, sf : 1, cond_mul : 3, cond_add : 3,
            pack : 4, pm : 1, unpack : 3, sig : 4;
    };
    /* Of a load, whose mode is in `unpack`, and of a branch. The lowest bit of that one's register
     * is also `sf`. */
    struct {
        uint64_t immediate : 32, : 13, raddr_br : 5, reg : 1, rel : 1, cond_br : 4;
    };
};

/* clang-format off */
/* Name, code, operands, and whether those and the result are floats. The mul unit's codes follow
 * the add unit's. */
#define VC4_OPS(X)                                                                             \
    X(nop, 0, 0, 0, 0)      X(fadd, 1, 2, 1, 1)     X(fsub, 2, 2, 1, 1)    X(fmin, 3, 2, 1, 1)    \
    X(fmax, 4, 2, 1, 1)     X(fminabs, 5, 2, 1, 1)  X(fmaxabs, 6, 2, 1, 1) X(ftoi, 7, 1, 1, 0)    \
    X(itof, 8, 1, 0, 1)     X(add, 12, 2, 0, 0)     X(sub, 13, 2, 0, 0)    X(shr, 14, 2, 0, 0)    \
    X(asr, 15, 2, 0, 0)     X(ror, 16, 2, 0, 0)     X(shl, 17, 2, 0, 0)    X(min, 18, 2, 0, 0)    \
    X(max, 19, 2, 0, 0)     X(and, 20, 2, 0, 0)     X(or, 21, 2, 0, 0)     X(xor, 22, 2, 0, 0)    \
    X(not, 23, 1, 0, 0)     X(clz, 24, 1, 0, 0)     X(av8adds, 30, 2, 0, 0)                       \
    X(av8subs, 31, 2, 0, 0) X(mnop, 32, 0, 0, 0)    X(fmul, 33, 2, 1, 1)   X(mul24, 34, 2, 0, 0)  \
    X(v8muld, 35, 2, 0, 0)  X(v8min, 36, 2, 0, 0)   X(v8max, 37, 2, 0, 0)  X(v8adds, 38, 2, 0, 0) \
    X(v8subs, 39, 2, 0, 0)

#define VC4_SIGNALS(X)                                                                \
    X(bkpt) X(none) X(thrsw) X(thrend) X(sbwait) X(sbdone) X(lthrsw) X(loadcv) X(loadc) \
    X(ldcend) X(ldtmu0) X(ldtmu1) X(loadam) X(small_immediate) X(load) X(branch)
/* clang-format on */

#define AS_OP(name, code, ...) VC4_##name = (code),
#define AS_SIGNAL(name) SIGNAL_##name,
enum vc4_op { VC4_OPS(AS_OP) VC4_OP_COUNT };
enum vc4_signal { VC4_SIGNALS(AS_SIGNAL) };
#undef AS_OP
#undef AS_SIGNAL

/* A code that is reserved has no name. */
extern const struct vc4_op_info {
    const char *name;
    uint8_t operands;
    bool takes_floats, gives_float;
} vc4_ops[VC4_OP_COUNT];

enum vc4_unit { VC4_ADD, VC4_MUL, VC4_UNITS };
enum vc4_file { FILE_A, FILE_B };
enum vc4_mux { MUX_R4 = 4, MUX_R5, MUX_A, MUX_B }; /* after r0 to r3 */

/* Those of a unit go on in pairs, set and clear, by flag. Those of a branch go in fours. */
enum vc4_flag { FLAG_Z, FLAG_N, FLAG_C, FLAG_COUNT };
enum { COND_NEVER, COND_ALWAYS, COND_FLAG_SET };
enum { IF_ALL_SET, IF_ALL_CLEAR, IF_ANY_SET, IF_ANY_CLEAR, BRANCH_ALWAYS = 15 };

enum vc4_load_mode { LOAD_WORD, LOAD_SIGNED_LANES, LOAD_UNSIGNED_LANES = 3, LOAD_SEMAPHORE };
enum { SEMAPHORES = 16, SEMAPHORE_ACQUIRES = 16 };

/* A pack may add PACK_SATURATED. */
enum vc4_packing { PACK_NONE, PACK_16A, PACK_16B, PACK_REPLICATED, PACK_8A, PACK_SATURATED = 8 };
/* vc4asm's code for the mul unit's .8abcds. The guide has it as reserved, and PACK_REPLICATED for
 * that, which is written .8abcdsf. */
enum { PACK_COLOURS_OF_VC4ASM = PACK_REPLICATED + PACK_SATURATED };

enum { FILE_SIZE = 32, ROTATE_BY_R5 = 48 /* a small immediate; greater ones have their count */ };

/* Addresses beyond a file's registers. Of those for the VPM and DMA, file A has the ones that read
 * and load, and file B the ones that write and store. */
enum vc4_read {
    READ_UNIFORM = FILE_SIZE,
    READ_VARYING = 35,
    READ_NUMBER = 38, /* of the lane, or of the QPU */
    READ_NOTHING,
    READ_COORDINATE = 41,
    READ_PIXEL_FLAGS,
    READ_VPM = 48,
    READ_DMA_BUSY,
    READ_DMA_WAIT,
    READ_MUTEX,
};

enum vc4_write {
    WRITE_R0 = FILE_SIZE,
    WRITE_TMU_NOSWAP = 36,
    WRITE_R5, /* from the first lane of each quad, or of all */
    WRITE_INTERRUPT,
    WRITE_NOTHING,
    WRITE_UNIFORMS_ADDRESS, /* those up to the VPM are for graphics */
    WRITE_VPM = 48,
    WRITE_SETUP,
    WRITE_DMA_ADDRESS,
    WRITE_MUTEX,
    WRITE_RECIP,
    WRITE_RECIPSQRT,
    WRITE_EXP,
    WRITE_LOG,
    WRITE_TMU0, /* three for textures follow each */
    WRITE_TMU1 = 60,
};

/* One unit's part of an instruction. In a load or a branch, it has no op. */
struct vc4_alu {
    enum vc4_op op;
    unsigned condition;
    enum vc4_file file;
    unsigned address; /* WRITE_NOTHING if the condition is never, or for the add unit's nop */
    enum vc4_mux mux[2];
};

static inline bool vc4_is_alu(union vc4_inst inst)
{
    return inst.sig < SIGNAL_load;
}

static inline bool vc4_is_semaphore(union vc4_inst inst)
{
    return inst.sig == SIGNAL_load && inst.unpack == LOAD_SEMAPHORE;
}

static inline bool vc4_rotates(union vc4_inst inst)
{
    return inst.sig == SIGNAL_small_immediate && inst.raddr_b >= ROTATE_BY_R5;
}

static inline bool vc4_loads_tmu(union vc4_inst inst)
{
    return inst.sig == SIGNAL_ldtmu0 || inst.sig == SIGNAL_ldtmu1;
}

struct vc4_alu vc4_alu(union vc4_inst inst, enum vc4_unit unit);

/* The address that it reads in a file, whether or not a unit takes the value; or READ_NOTHING. */
unsigned vc4_read_address(union vc4_inst inst, enum vc4_file file);
/* In either file. */
bool vc4_reads(union vc4_inst inst, unsigned first, unsigned last);
bool vc4_writes(union vc4_inst inst, unsigned first, unsigned last);
/* Whether the op of that unit has such an operand. */
bool vc4_takes(union vc4_inst inst, enum vc4_unit unit, enum vc4_mux mux);
bool vc4_either_takes(union vc4_inst inst, enum vc4_mux mux);

/* Whether it just gives its operand, as assemblers write a move. */
bool vc4_is_move(struct vc4_alu alu);

/* The one whose result goes into the flags. */
enum vc4_unit vc4_flag_unit(union vc4_inst inst);
/* Whether it uses a semaphore or the mutex. */
bool vc4_synchronizes(union vc4_inst inst);

uint32_t vc4_small_immediate(unsigned code);

/* Why heddle cannot run it, or NULL. */
const char *vc4_refusal(union vc4_inst inst);
