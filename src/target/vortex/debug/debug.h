/* What the parts of Vortex's inspector offer one another. A point is an address. */
#pragma once

#include "target/inspector.h"
#include "target/vortex/check/state.h"
#include "target/vortex/loader/dwarf_walk.h"

/* What has been read from the DWARF of the launch's code. */
struct debug_cache {
    bool has_statements;
    statement_list statements;
    TABLE(struct known_type {
        Dwarf_Off key;
        struct source_type *type;
    })
    types;
    ARRAY(struct source_type *) all_types;
    /* Of the last address that was asked for. */
    uint32_t scopes_at;
    ARRAY(Dwarf_Die) scopes;
};

/* One lane, in one of its calls. */
struct lane_frame {
    struct gpu *gpu;
    const struct warp_view *warp;
    uint32_t lane, pc;
    uint64_t cfa; /* the sp that the function has started with */
    uint64_t registers[RV_REGISTERS];
    uint64_t lost, unset; /* a bit for each of those */
};

/* inspector.c */
const struct vortex_check *checker_of(const struct gpu *gpu);
const struct thread_shadow *thread_in(const struct gpu *gpu, const struct warp_view *warp,
                                      uint32_t lane);
struct lane_frame innermost_frame(struct gpu *gpu, const struct warp_view *warp, uint32_t lane);
/* Of at most 8 bytes. `is_unset` is set if any has no value. */
bool frame_read(const struct lane_frame *frame, uint64_t address, uint32_t size, uint64_t *value,
                bool *is_unset);

/* scopes.c. The first is NULL if memory runs out. The second leaves those around an address in the
 * cache, from the unit inward. The rest are as the hooks of struct inspector. */
struct debug_cache *cache_of(struct gpu *gpu);
struct debug_cache *find_scopes(struct gpu *gpu, uint32_t address);
const statement_list *list_statements(struct gpu *gpu);
void find_function(struct gpu *gpu, const char *name, point_list *starts);
void list_frames(struct gpu *gpu, const struct warp_view *warp, uint32_t lane, frame_list *list);

/* variables.c */
void read_variables(struct gpu *gpu, const struct call_frame *frame,
                    const struct value_query *query);

/* types.c: that of a variable, a member or the like. */
const struct source_type *type_of_entry(struct debug_cache *cache, Dwarf_Die *entry);

/* locations.c */
struct place {
    enum { NOWHERE, IN_MEMORY, IS_VALUE } kind;
    uint64_t bits;
    bool is_unset;
};

/* From a lane's innermost frame to that of its caller at this level, as far as DWARF tells. */
void unwind(struct lane_frame *frame, uint32_t level);
/* `function` is the one that has the frame, or NULL. */
struct place place_of_variable(const struct lane_frame *frame, Dwarf_Die *variable,
                               Dwarf_Die *function);
