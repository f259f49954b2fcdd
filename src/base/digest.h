/* A hash that is long enough to stand for its content. It does not resist forgery. */
#pragma once

#include "base/util.h"

struct digest {
    uint64_t low, high;
};

/* Never all zero, in effect. */
struct digest digest_of(const void *data, size_t size);

static inline bool same_digest(struct digest a, struct digest b)
{
    return a.low == b.low && a.high == b.high;
}
