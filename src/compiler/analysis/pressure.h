/* Register pressure: the most 32-bit words that a thread holds at once.
 *
 * It comes from the liveness of SSA values along one thread's paths, so it is what a perfect
 * allocator would need for the instructions in their present order. A vendor's compiler differs. */
#pragma once

#include "compiler/analysis/divergence.h"

struct pressure {
    uint32_t varying;  /* in each thread */
    uint32_t uniform;  /* once for the warp; its peak may be elsewhere */
    LLVMValueRef peak; /* an instruction at which `varying` is reached, or NULL if that is 0 */
};

/* With `packs_halves`, any two values of type half share a word. */
struct pressure pressure_of(const struct cfg *cfg, const struct divergence *divergence,
                            bool packs_halves);
