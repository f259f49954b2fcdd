/* Which lanes may be waiting where, as a warp goes through the blocks in their order.
 *
 * A warp always runs the earliest block at which it has lanes. So at a divergent branch the lanes
 * for the later successor wait, and lanes that would jump over a block where others wait must wait
 * too. Lanes meet again at the first block that they share, and no block is copied or added. A
 * uniform branch with nobody waiting in between stays a plain branch. LLVM's structurizecfg would
 * add flow blocks and mask uniform branches, and the analysis would have to run twice.
 *
 * After Moll and Hack, "Partial Control-Flow Linearization", PLDI 2018. */
#pragma once

#include "compiler/analysis/cfg.h"

/* One more block follows the last: the exit, to which every return leads. */
struct schedule {
    const struct cfg *cfg;
    uint32_t exit;
    /* By block; NO_BLOCK where there is none. */
    uint32_t *next_waiting;  /* the earliest later block at which lanes may wait while it runs */
    uint32_t *waiting_since; /* the earliest block during which lanes may wait at it */
};

/* `splits` says of each block whether it ends in a divergent branch. */
struct schedule schedule_build(const struct cfg *cfg, const bool *splits);
