/* vc4asm's words for the values of an instruction's fields. */
#pragma once

#include "target/vc4/isa/isa.h"

enum { ADDRESSES = 2 * FILE_SIZE, CONDITIONS = 8, BRANCH_CONDITIONS = 4 * FLAG_COUNT };
enum { PACKINGS = 8 };

/* By whether it is written, by address, and by file. A register without a name goes by its number.
 */
const char *vc4_address_name(bool is_written, unsigned address, enum vc4_file file);

/* NULL for the codes that are no signal in the text. */
const char *vc4_signal_name(enum vc4_signal signal);

extern const char *const vc4_condition_names[CONDITIONS];
extern const char *const vc4_branch_condition_names[BRANCH_CONDITIONS];
extern const char *const vc4_load_names[LOAD_SEMAPHORE]; /* NULL for a reserved mode */
/* Without the letters for saturation and for the type. */
extern const char *const vc4_packing_names[PACKINGS];
/* What unpacking calls PACK_REPLICATED. */
#define REPLICATED_BYTE "8dr"

/* These two decide between the endings i and f. */
bool vc4_unpacks_floats(union vc4_inst inst);

static inline bool is_of_halves(enum vc4_packing mode)
{
    return mode == PACK_16A || mode == PACK_16B;
}
