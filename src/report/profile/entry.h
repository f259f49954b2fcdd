/* A kernel, a line or an instruction of a profile's JSON, which may have no cycles. */
#pragma once

#include "report/json.h"

#include <stdio.h>

static inline bool is_timed(const json_t *entry)
{
    return json_object_get(entry, "cycles");
}

static inline double counter_of(const json_t *entry, const char *name)
{
    return json_real_at(json_object_get(entry, "counters"), name);
}

/* Of loads and stores together, such as the "local" "passes". */
static inline double accesses_of(const json_t *entry, const char *space, const char *what)
{
    char loads[64], stores[64];
    snprintf(loads, sizeof loads, "%s_load_%s", space, what);
    snprintf(stores, sizeof stores, "%s_store_%s", space, what);
    return counter_of(entry, loads) + counter_of(entry, stores);
}

/* The text of its file, among a report's `sources`; NULL if that is not at hand. */
static inline const char *source_of_entry(const json_t *entry, const json_t *sources)
{
    const json_t *index = json_object_get(entry, "source"),
                 *source =
                     index ? json_array_get(sources, (size_t)json_integer_value(index)) : NULL;
    return json_string_value(json_object_get(source, "text"));
}

/* Its cycles, or else its warp instructions. */
static inline double weight_of_entry(const json_t *entry)
{
    return is_timed(entry) ? json_real_at(entry, "cycles") : counter_of(entry, "warp_instructions");
}

/* The same, with the cycles of its warps. */
static inline double heat_of_entry(const json_t *entry)
{
    return is_timed(entry) ? json_real_at(entry, "warp_cycles") : weight_of_entry(entry);
}
