/* What a target shows the debugger of a checked launch that stands still: in a probe, in the report
 * of a finding, or after a fault. Nothing here changes the launch.
 *
 * A point is a place at which a warp can stop: the address of an instruction, or the number of a
 * statement. Short of memory, a list has fewer entries. */
#pragma once

#include "target/source_type.h"
#include "tools/tool.h"

struct warp_view {
    uint64_t id; /* that no other warp of the launch has at the same time */
    uint32_t point, lanes;
    uint64_t mask;
    enum warp_progress { WARP_RUNNING, WARP_AT_BARRIER, WARP_NOT_STARTED } progress;
    uint32_t core, number; /* in its core, or where there are work-items in its group */
    void *own;             /* the target's */
};

/* Where a target has no grid, each lane of the machine has a number in `global`. */
struct work_item {
    uint32_t global[3], local[3], group[3];
};

/* Lanes that are not active, and where they will be again; the place may be unknown. */
struct waiting_lanes {
    uint64_t lanes;
    bool has_work; /* they have yet to run their side of a branch */
    struct location location;
};

struct statement {
    uint32_t point;
    struct location location;
};

/* One call, or one function that is inlined. */
struct call_frame {
    const char *function; /* may be NULL */
    struct location location;
    uint32_t point;
    uint64_t scope; /* this and the next are the target's */
    uint32_t level;
};

/* A value in each lane: its bits, or else where it lies. */
struct lane_values {
    const struct source_type *type;
    bool are_addresses;
    uint64_t unset, absent; /* lanes in which it has no value yet, or is optimized out */
    uint64_t bits[LIR_MAX_LANES];
};

struct named_values {
    const char *name;
    unsigned flags; /* IS_PARAMETER, IS_PROGRAM_WIDE */
    struct lane_values values;
    uint64_t declaration; /* tells variables of one name apart */
};

/* Asks for the variables or the registers of some lanes. */
struct value_query {
    const struct warp_view *warp;
    uint64_t lanes;
    const char *name; /* NULL for all; otherwise only the innermost is wanted */
    void (*take)(void *context, const struct named_values *found);
    void *context;
};

static inline bool query_wants(const struct value_query *query, const char *name)
{
    return name && (!query->name || same_text(query->name, name));
}

/* A range of a lane's memory. The second room starts as zeros, and gets the bits that are unset. */
struct peek {
    const struct warp_view *warp; /* NULL for what all warps see alike */
    uint32_t lane;
    uint64_t address;
    uint32_t size;
    uint8_t *data, *unset;
};

typedef ARRAY(uint64_t) warp_list;
typedef ARRAY(uint32_t) point_list;
typedef ARRAY(struct statement) statement_list;
typedef ARRAY(struct call_frame) frame_list;
typedef ARRAY(struct waiting_lanes) waiting_list;

struct inspector {
    /* Where the compiler has made calls for the statements: gives those to the tool, with their
     * points plus one as their gates. With NULL, the debugger probes each instruction. */
    void (*claim)(struct probes *probes);
    /* In such a call or probe. */
    uint64_t (*warp_in)(const struct timeslice *timeslice);
    uint32_t (*point_in)(const struct timeslice *timeslice, const struct lir_call *call);

    void (*list_warps)(struct gpu *gpu, warp_list *list);
    /* False for a warp that is not on the machine. */
    bool (*view)(struct gpu *gpu, uint64_t id, struct warp_view *view);
    /* False for a lane that has none. */
    bool (*identify)(struct gpu *gpu, const struct warp_view *warp, uint32_t lane,
                     struct work_item *item);
    void (*list_waiting)(struct gpu *gpu, const struct warp_view *warp, waiting_list *list);
    /* From the innermost on; there is at least one. */
    void (*list_frames)(struct gpu *gpu, const struct warp_view *warp, uint32_t lane,
                        frame_list *list);
    bool (*peek)(struct gpu *gpu, const struct peek *peek);
    /* Reports the fault that has ended the launch, if `finish` is yet to. */
    void (*report_fault)(struct gpu *gpu);

    /* Either the first three, for code that has a source, with the statements in the order of their
     * points; or the last, where each instruction has a line of its own. */
    const statement_list *(*statements)(struct gpu *gpu);
    void (*find_function)(struct gpu *gpu, const char *name, point_list *starts);
    void (*read_variables)(struct gpu *gpu, const struct call_frame *frame,
                           const struct value_query *query);
    bool (*find_line)(struct gpu *gpu, uint32_t line, uint32_t *point);

    /* For machine code. The second appends an instruction's text, and returns the next point, or
     * that one if there is no instruction. */
    void (*read_registers)(struct gpu *gpu, const struct value_query *query);
    uint32_t (*disassemble)(struct gpu *gpu, uint32_t point, struct bytes *text);

    /* Where GDB knows the machine: appends its description in XML. Its registers are then those of
     * read_registers, in their order. */
    void (*describe_for_gdb)(struct gpu *gpu, struct bytes *xml);
};

/* Helps to implement read_registers. */
void query_offer_register(const struct value_query *query, const char *name,
                          const struct layout *layout, uint8_t *frame, lir_reg reg);
/* Helps to implement peek: all but `unset`, through a table of pages. */
bool peek_pages(const struct page *pages, uint32_t address, const struct peek *peek);
/* These serve as `identify` and `list_frames`, where a warp's id says all and code has no calls. */
bool identify_by_warp(struct gpu *gpu, const struct warp_view *warp, uint32_t lane,
                      struct work_item *item);
void list_one_frame(struct gpu *gpu, const struct warp_view *warp, uint32_t lane, frame_list *list);
