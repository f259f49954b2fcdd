/* The variables that a frame can see, from DWARF. */
#include "target/vortex/debug/debug.h"

#include <dwarf.h>

struct search {
    struct gpu *gpu;
    struct debug_cache *cache;
    const struct call_frame *frame;
    const struct value_query *query;
    Dwarf_Die *function;
};

static void read_variable(const struct search *search, Dwarf_Die *variable, unsigned flags)
{
    const struct value_query *query = search->query;
    struct named_values found = {dwarf_diename(variable),
                                 flags,
                                 {type_of_entry(search->cache, variable)},
                                 dwarf_dieoffset(variable)};
    EACH_LANE (lane, query->lanes) {
        struct lane_frame frame = innermost_frame(search->gpu, query->warp, (uint32_t)lane);
        unwind(&frame, search->frame->level);
        struct place place = place_of_variable(&frame, variable, search->function);
        found.values.are_addresses |= place.kind == IN_MEMORY;
        found.values.absent |= (uint64_t)(place.kind == NOWHERE) << lane;
        found.values.unset |= (uint64_t)place.is_unset << lane;
        found.values.bits[lane] = place.bits;
    }
    query->take(query->context, &found);
}

/* True once the one that is wanted has been found. */
static bool read_scope(const struct search *search, Dwarf_Die *scope, unsigned flags)
{
    EACH_CHILD (child, scope) {
        bool is_parameter = dwarf_tag(child) == DW_TAG_formal_parameter;
        if ((!is_parameter && dwarf_tag(child) != DW_TAG_variable) ||
            dwarf_hasattr(child, DW_AT_declaration) ||
            !query_wants(search->query, dwarf_diename(child)))
            continue;
        read_variable(search, child, is_parameter ? IS_PARAMETER : flags);
        if (search->query->name)
            return true;
    }
    return false;
}

/* A name that its own unit lacks may be another's. */
static void read_program(const struct search *search, Dwarf_Die *own)
{
    if ((own && read_scope(search, own, IS_PROGRAM_WIDE)) || !search->query->name)
        return;
    Dwarf_Die unit;
    EACH_UNIT (unit, vortex_of(search->gpu)->symbols->dwarf)
        if (read_scope(search, &unit, IS_PROGRAM_WIDE))
            return;
}

void read_variables(struct gpu *gpu, const struct call_frame *frame,
                    const struct value_query *query)
{
    struct search search = {gpu, find_scopes(gpu, frame->point - (frame->level != 0)), frame,
                            query};
    if (!search.cache)
        return;
    EACH (scope, search.cache->scopes)
        search.function = dwarf_tag(scope) == DW_TAG_subprogram ? scope : search.function;
    for (uint64_t i = MIN(frame->scope, search.cache->scopes.count); i-- > 1;) {
        Dwarf_Die *scope = &search.cache->scopes.at[i];
        if (read_scope(&search, scope, 0))
            return;
        if (dwarf_tag(scope) != DW_TAG_lexical_block)
            break;
    }
    read_program(&search, search.cache->scopes.count ? search.cache->scopes.at : NULL);
}
