/* The cycles of a launch from those of a sample, and how far they may be off. */
#pragma once

#include "target/generic/timing/sample.h"
#include "target/generic/timing/slices.h"

/* For a profile that has the sample's figures, and the counts of the other groups still to take. */
void estimate_launch(const struct sample_of_groups *sample, uint64_t groups, uint64_t longest_warp,
                     struct timed_kernel *kernel);

/* The limit leaves a margin below 3%, since the error is itself an estimate. */
static inline bool estimate_is_in_doubt(const struct usage *usage)
{
    return (double)usage->error_cycles > 0.025 * (double)usage->cycles;
}
