/* The lane IR: what every front end makes and the engine runs.
 *
 * A program is executed by a warp, which has one place in the code and one mask of active lanes.
 * Registers are not in SSA form. A vector register has a value per lane, a scalar has one for the
 * warp, and a mask has a bit per lane. Bits and values of inactive lanes mean nothing, except in
 * registers that merge, split and park fill bit by bit. */
#pragma once

#include "base/array.h"
#include "base/bytes.h"
#include "base/diag.h"
#include "lir/ops.h"
#include "lir/spaces.h"

enum { LIR_MAX_LANES = 64 };

/* Registers hold bits: F32 and I32 operands fit the same ones. */
enum lir_type { LIR_NONE, LIR_I32, LIR_I64, LIR_F32, LIR_F64, LIR_MASK };

enum lir_kind {
    LIR_KIND_COMPUTE,
    LIR_KIND_MASK,
    LIR_KIND_FIRST,
    LIR_KIND_SHUFFLE,
    LIR_KIND_BALLOT,
    LIR_KIND_MERGE,
    LIR_KIND_LOAD,
    LIR_KIND_STORE,
    LIR_KIND_ATOMIC,
    LIR_KIND_FENCE,
    LIR_KIND_CALL,
    LIR_KIND_CONTROL, /* ends a block */
};

#define AS_OP(name, ...) LIR_##name,
enum lir_op { LIR_COMPUTE_OPS(AS_OP, AS_OP, AS_OP) LIR_WARP_OPS(AS_OP) LIR_OP_COUNT };
#undef AS_OP

#define AS_ATOMIC(name) LIR_ATOMIC_##name,
enum lir_atomic { LIR_ATOMICS(AS_ATOMIC) LIR_ATOMIC_COUNT };
#undef AS_ATOMIC

struct lir_op_info {
    const char *name;
    enum lir_kind kind;
    enum lir_type result, operand[3];
    unsigned successors;
};

extern const struct lir_op_info lir_ops[LIR_OP_COUNT];

extern const char *const lir_space_names[LIR_SPACE_COUNT];

enum lir_class {
    LIR_SCALAR32,
    LIR_SCALAR64,
    LIR_VECTOR32,
    LIR_VECTOR64,
    LIR_MASK_REG,
    LIR_CLASS_COUNT
};

/* A register that is an input holds this from the start, and nothing may write it. In one of 64
 * bits an address is a pointer, as engine/memory.h defines that. */
enum lir_input {
    LIR_NOT_INPUT,
    LIR_CONSTANT,          /* `value` itself */
    LIR_PARAMETER,         /* the bytes at offset `value` of the launch's parameters */
    LIR_PARAMETER_ADDRESS, /* the address of those bytes */
    LIR_PARAMETER_TARGET,  /* the address that a pointer in those bytes stands for, or 0 */
    LIR_DATA_ADDRESS,      /* the address of offset `value` in the program's data */
    LIR_ADDRESS,           /* the address `value` */
    LIR_LOCAL_ID,          /* these four along axis `value` */
    LIR_GROUP_ID,
    LIR_GROUP_SIZE,
    LIR_GROUP_ORIGIN, /* the global id of the group's first work-item */
    LIR_LANE,         /* the lane's number in its warp */
    LIR_WARP,         /* the warp's number in its group */
    LIR_LANES,        /* how many a full warp has */
    LIR_INPUT_COUNT
};

/* An index into the program's registers. Register 0 stands for "none". */
typedef uint32_t lir_reg;

struct lir_reg_info {
    uint32_t class; /* enum lir_class */
    uint32_t input; /* enum lir_input */
    uint64_t value;
};

/* One instruction of the guest, which may take several ops. Counters count these. */
struct lir_guest {
    uint32_t file; /* offset in the program's strings */
    uint32_t line, column;
    /* For profiles of OpenCL kernels. */
    uint8_t builtin;    /* the routine of module/maths.h that it is a part of, or 0 */
    uint8_t indexes;    /* a bit for each lir_space in which loads find their address by it */
    uint8_t is_native;  /* its ops stand for one approximation by a GPU's special unit */
    uint8_t in_doubles; /* the source asks for doubles here; a half or a float may use them too */
};

struct lir_inst {
    uint16_t op;    /* enum lir_op */
    uint8_t space;  /* enum lir_space, for memory ops */
    uint8_t invert; /* 0 or 1, for ops that choose lanes */
    lir_reg result, operand[3];
    uint32_t imm;
    uint32_t guest; /* 0 for bookkeeping that no guest instruction accounts for */
};

/* A block follows the one before it in `insts`, and its last op is of kind CONTROL. It is entered
 * with no active lane only if it consists of a join or an exit. Every loop must hold a guest
 * instruction, since those are what ends a warp's timeslice. */
struct lir_block {
    uint32_t first, count;
    uint32_t next[2];
};

enum { LIR_OWNERS = 4 };

/* Says that a call is a load, which native code may do by itself if a window of its warp holds all
 * that is asked for. The call's first operand is then the address, which must be aligned, and its
 * second must be zero. Its first results are the elements, and any others are zero. */
struct lir_window_load {
    uint32_t window; /* 0 for any other call */
    uint8_t size, count, alignment;
    uint8_t has_holes; /* as the window has */
};

/* Says what a probe adds to its sum in engine/tally.h, so that native code may do that by itself.
 */
struct lir_tally {
    enum {
        LIR_NO_TALLY,
        LIR_TALLY_LANES,
        LIR_TALLY_DIVERGENCE, /* by the mask that it reads */
        /* It reads an address. What it adds depends only on the active lanes, on `shape`, and on
         * those addresses plus `offset`, which may all move by a multiple of `period`. */
        LIR_TALLY_ACCESS
    } kind;
    uint32_t shape, period, offset;
};

/* What only one front end has is a helper. From call_operands[first] on stand the registers that
 * it reads, then those that it writes; it touches no others. */
struct lir_call {
    uint32_t helper;
    uint32_t first, reads, writes;
    uint32_t owner; /* who takes it: 0 for the front end; a tool may change that after lir_verify */
    struct lir_window_load load;
    struct lir_tally tally; /* for a tool to set, too */
    uint32_t gate;          /* the same; if not 0, see engine/gates.h */
};

/* Execution starts at block 0. Registers that are not inputs start with unspecified values, but
 * those that join clears start as zero. */
struct lir_program {
    ARRAY(struct lir_reg_info) regs;
    ARRAY(struct lir_inst) insts;
    ARRAY(struct lir_block) blocks;
    ARRAY(struct lir_guest) guests;
    ARRAY(struct lir_call) calls;
    ARRAY(lir_reg) call_operands;
    ARRAY(char) strings;
    uint32_t private_size; /* bytes per lane */
    uint32_t parameter_size;
    /* Registers below this one are a machine's own, which its front end may read and write
     * whenever the warp has stopped. Nothing else may look at a register but a helper. */
    lir_reg machine_regs;
    /* The front end reads the host's floating-point flags, so every lane of every op counts. */
    bool keeps_flags;
    /* For a tool to set, with its gates: the frame always shows which lanes wait at each join. */
    bool shows_waiting_lanes;
};

static inline enum lir_kind lir_kind_of(const struct lir_inst *inst)
{
    return lir_ops[inst->op].kind;
}

static inline bool lir_is_access(const struct lir_inst *inst)
{
    enum lir_kind kind = lir_kind_of(inst);
    return kind == LIR_KIND_LOAD || kind == LIR_KIND_STORE || kind == LIR_KIND_ATOMIC;
}

static inline bool lir_is_move(const struct lir_inst *inst)
{
    return inst->op == LIR_mov_i32 || inst->op == LIR_mov_i64 || inst->op == LIR_mov_mask;
}

/* For a walk over ops, with `last_guest` starting as 0: whether a guest instruction starts here. */
static inline bool lir_starts_guest(const struct lir_inst *inst, uint32_t *last_guest)
{
    bool starts = inst->guest && inst->guest != *last_guest;
    *last_guest = starts ? inst->guest : *last_guest;
    return starts;
}

static inline bool lir_is_vector(const struct lir_program *program, lir_reg reg)
{
    uint32_t class = program->regs.at[reg].class;
    return class == LIR_VECTOR32 || class == LIR_VECTOR64;
}

/* Bytes in one lane of a register; a mask takes 8 in all. */
static inline unsigned lir_reg_size(const struct lir_program *program, lir_reg reg)
{
    uint32_t class = program->regs.at[reg].class;
    return class == LIR_SCALAR32 || class == LIR_VECTOR32 ? 4 : 8;
}

static inline enum lir_class lir_class_of(enum lir_type type, bool vector)
{
    if (type == LIR_MASK)
        return LIR_MASK_REG;
    if (type == LIR_I32 || type == LIR_F32)
        return vector ? LIR_VECTOR32 : LIR_SCALAR32;
    return vector ? LIR_VECTOR64 : LIR_SCALAR64;
}

static inline struct lir_inst *lir_terminator(const struct lir_program *program,
                                              const struct lir_block *block)
{
    return &program->insts.at[block->first + block->count - 1];
}

/* Whether a timeslice can end on the way from a block to that successor. */
static inline bool lir_may_stop(const struct lir_program *program, uint32_t index, unsigned which)
{
    const struct lir_block *block = &program->blocks.at[index];
    return block->next[which] <= index || lir_terminator(program, block)->op == LIR_barrier;
}

/* Points at an op's operands, some of which may be 0, and counts them. Those of a call are all that
 * its helper reads and writes. */
uint32_t lir_operands(const struct lir_program *program, const struct lir_inst *inst,
                      const lir_reg **operands);

/* Bytes that one lane of a memory op touches. */
unsigned lir_access_size(enum lir_op op);

/* The number of the block that holds an op. */
uint32_t lir_block_of(const struct lir_program *program, uint32_t inst);

/* How many guest instructions a warp executes by going through the block. */
uint32_t lir_block_cost(const struct lir_program *program, const struct lir_block *block);

/* The source position of an op, or else of the nearest one before it, or else of guest 0, which
 * stands for the program as a whole. */
const struct lir_guest *lir_position(const struct lir_program *program, uint32_t inst);

void lir_free(struct lir_program *program);

/* The engine trusts a program that passes, so this stands between it and anything read from disk.
 * The other functions here need a verified program too. */
bool lir_verify(const struct lir_program *program, struct diag *diag);

void lir_print(const struct lir_program *program, struct bytes *out);
/* The ops of the guest instruction that starts at that one, with a separator between them. */
void lir_print_guest(const struct lir_program *program, uint32_t first, const char *separator,
                     struct bytes *out);
/* Of a register that is no input. */
void lir_name_register(const struct lir_program *program, lir_reg reg, char name[16]);
/* One op of a block, without a newline. */
void lir_print_inst(const struct lir_program *program, const struct lir_block *block,
                    const struct lir_inst *inst, struct bytes *out);

/* For pipes and caches of one build; this is no stable format. */
void lir_write(const struct lir_program *program, struct bytes *out);
bool lir_read(struct lir_program *program, struct reader *in);
