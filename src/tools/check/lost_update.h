/* Lanes of one warp that overwrite each other. They go in step, so no record shows it. */
#pragma once

#include "base/util.h"
#include "lir/lir.h"

/* One word for each of some lanes. */
struct lane_addresses {
    uint64_t lanes;
    const uint32_t *addresses;
};

/* The last load of a warp in which lanes had an address in common, until its next barrier. */
struct common_load {
    uint64_t lanes, time;
    uint32_t addresses[LIR_MAX_LANES];
};

/* The lowest of the earlier lanes that has the same address, or else the lane itself. */
static inline uint64_t first_at_address(struct lane_addresses words, uint64_t lane)
{
    EACH_LANE (earlier, words.lanes & low_bits((unsigned)lane))
        if (words.addresses[earlier] == words.addresses[lane])
            return earlier;
    return lane;
}

/* False only if all addresses differ, and quick if they rise. */
static inline bool may_collide(struct lane_addresses words)
{
    uint64_t next = 0;
    EACH_LANE (lane, words.lanes) {
        if (words.addresses[lane] < next)
            return true;
        next = words.addresses[lane] + UINT64_C(1);
    }
    return false;
}

static inline void common_load_note(struct common_load *load, struct lane_addresses words,
                                    uint64_t time)
{
    if (!may_collide(words))
        return;
    load->lanes = words.lanes;
    load->time = time;
    EACH_LANE (lane, words.lanes)
        load->addresses[lane] = words.addresses[lane];
}

/* Whether a store of two lanes to one address loses something: they differ, as in `sum += id`, or
 * both have loaded the word and change it, as in `count++`. */
static inline bool loses_update(const struct common_load *load, uint64_t time, uint32_t address,
                                const uint64_t lanes[2], const uint32_t values[2], uint32_t old)
{
    bool have_loaded = load->time == time;
    for (unsigned i = 0; i < 2; i++)
        have_loaded &=
            load->lanes >> lanes[i] % LIR_MAX_LANES & 1 && load->addresses[lanes[i]] == address;
    return values[0] != values[1] || (have_loaded && values[0] != old);
}
