/* The layers that tell a check how large a program's buffers are. Each watches one API: when a call
 * makes a buffer, the driver asks the core for a buffer object, and the layer adds the true size.
 */
#pragma once

#include "api/node/preload/preload.h"

static inline void describe_part(enum node_verb verb, uint32_t object, uint64_t key,
                                 uint64_t offset, uint64_t size)
{
    if (object && core_is_started())
        core_call(&(struct node_request){verb, .key = key, object, size, offset});
}
