/* QPU code as lane IR, a translation at a time: what fixed branches reach from one point.
 *
 * All 16 lanes are always active, and conditions are merges. A block runs straight until a branch
 * takes effect. A `barrier` follows each use of a semaphore or the mutex, which is the scheduler's
 * to carry out. Floats come out right only while the host cuts them off as the chip does. */
#pragma once

#include "lir/lir.h"
#include "target/vc4/isa/point.h"

/* All translations have the same registers, but for the constants at the end. */
enum {
    REG_FILES = 1,
    REG_R0 = REG_FILES + 2 * FILE_SIZE,
    REG_R4 = REG_R0 + MUX_R4,
    REG_R5,
    REG_LANE, /* 0 to 15 */
    /* What each file, and the mul unit, last gave. They are kept only where the block has a use. */
    REG_LATCHES,
    REG_FLAGS = REG_LATCHES + 3,
    REG_TAKEN = REG_FLAGS + FLAG_COUNT, /* all lanes or none */
    REG_TARGET = REG_TAKEN + BRANCH_SETS,
    REG_UNIFORMS = REG_TARGET + BRANCH_SETS, /* the address of the next */
    REG_QPU,
    REG_UNIFORMS_AHEAD, /* lasts for a block, and those after it for an instruction */
    REG_SCRATCH_ROWS,
    REG_SCRATCH_MASKS = REG_SCRATCH_ROWS + 48,
    REG_SCRATCH_WORDS = REG_SCRATCH_MASKS + 12,
    REG_VOTES = REG_SCRATCH_WORDS + 4,
    REG_ALL_LANES,
    REG_CONSTANTS,
    MOST_CONSTANTS = 512,
};

/* The top two bits of a bus address only choose a cache. */
enum { BUS_MASK = 0x3fffffff };

/* What a translation calls on, with what it reads and then writes. `helper` of a lir_call is one of
 * these, plus HELPER_ARGUMENT times the argument. */
enum vc4_helper {
    HELP_BYTES,     /* a, b -> result; of an op */
    HELP_FUNCTION,  /* a, a -> result; of the SFU, by its address */
    HELP_COLOUR,    /* a, a -> result: a byte as a float from 0 to 1 */
    HELP_READ_VPM,  /* -> result */
    HELP_AWAIT_DMA, /* of a file */
    HELP_LOAD_TMU,  /* -> result; of a TMU */
    HELP_WRITE,     /* value, lanes; to a peripheral's address, plus FILE_B_WRITES there */
    HELP_REQUEST,   /* a semaphore's number or MUTEX, plus ACQUIRE */
    HELP_REFUSE,
    HELPER_ARGUMENT = 16,
};

enum { MUTEX = SEMAPHORES, ACQUIRE = 32, FILE_B_WRITES = 64 };

struct vc4_guest {
    uint32_t pc;
    union vc4_inst inst;
};

struct vc4_translation {
    struct lir_program program;
    ARRAY(struct vc4_guest) guests; /* guest instruction i + 1 of the program is guests[i] */
    ARRAY(struct vc4_point) points; /* where each block starts; an `exit` leaves for its own */
};

struct vc4_source {
    bool (*fetch)(const void *context, uint32_t pc,
                  union vc4_inst *inst); /* false outside memory */
    const void *context;
    bool is_stepwise; /* a translation is one straight run, and leaves nothing out */
    bool reads_ahead; /* of the uniforms, 16 at a time */
};

/* The entry must be in memory. False if the host's runs out; the result must be freed either way.
 */
bool vc4_translate(struct vc4_translation *translation, const struct vc4_source *source,
                   struct vc4_point entry);
void vc4_translation_free(struct vc4_translation *translation);

/* The point of the block that holds that op. */
const struct vc4_point *vc4_point_at(const struct vc4_translation *translation, uint32_t op);

/* Fills a program's registers up to the constants. It must have none so far. */
bool vc4_add_registers(struct lir_program *program);
/* False if the register is only the translator's own. */
bool vc4_name_register(lir_reg reg, char name[16]);
