/* Something that went wrong on the device or in a call of the host, as facts. */
#pragma once

#include "base/array.h"
#include "base/bytes.h"
#include "machine/isa.h"
#include "module/image_call.h"
#include "module/open_result.h"
#include "report/json.h"

enum finding_kind {
    FINDING_OUT_OF_BOUNDS,
    FINDING_READ_ONLY,
    FINDING_MISALIGNED,
    FINDING_ILLEGAL_INSTRUCTION, /* those above have an address */
    FINDING_INTERNAL_ERROR,
    FINDING_DIVERGENT_BRANCH,
    FINDING_UNMATCHED_JOIN,
    FINDING_STACK_OVERFLOW,
    FINDING_DEADLOCK,
    FINDING_QPU_HAZARD,
    /* Those above are faults of some lanes. */
    FINDING_TIMEOUT,
    FINDING_INTERRUPTED,
    FINDING_REFUSED,
    FINDING_FAILURE,
    FINDING_WATCHDOG,
    FINDING_DATA_RACE,
    FINDING_UNINITIALIZED,
    FINDING_BARRIER_DIVERGENCE,
    FINDING_ASYNC_COPY,
    FINDING_API_MISUSE,
    FINDING_IMAGE_MISUSE,
    FINDING_COMMAND_RACE,
    FINDING_UNDEFINED_RESULT,
    FINDING_LEAK,
    FINDING_KIND_COUNT
};

/* An address below this one is taken for a null pointer plus an offset. */
enum { NULL_REACH = 1 << 16 };

struct location {
    const char *file;
    uint32_t line, column;
};

/* What a checker has found, of which wording.c makes the message. A kind may have several. */
enum cause {
    CAUSE_STATED, /* by its reason */
    CAUSE_OUT_OF_BOUNDS,
    CAUSE_BAD_SUBSCRIPT, /* of an array within an object */
    CAUSE_MISALIGNED,
    CAUSE_FORBIDDEN, /* by the buffer's flags */
    CAUSE_RACE,
    CAUSE_UNDEFINED_BRANCH,
    CAUSE_UNDEFINED_ADDRESS,
    CAUSE_UNDEFINED_STORE,
    CAUSE_UNDEFINED_PART, /* of a struct that is stored, from byte `index` on */
    CAUSE_UNDEFINED_PRINT,
    CAUSE_UNDEFINED_COPY, /* by machine code, where it may be padding */
    CAUSE_MISSED_COLLECTIVE,
    CAUSE_MISSED_BY_LANES, /* of a sub-group */
    CAUSE_UNEQUAL_ARGUMENTS,
    CAUSE_UNWAITED_COPY,
    CAUSE_BAD_EVENT,
    CAUSE_OUTSIDE_IMAGE,
    CAUSE_IMAGE_FUNCTION, /* is for another type of channel */
    CAUSE_IMAGE_SAMPLER,
    CAUSE_ALIASED, /* with an argument that is restrict */
    CAUSE_OPEN_RESULT,
    CAUSE_UNCHECKED, /* the host had no memory for the checker */
    CAUSE_COUNT
};

enum severity { SEVERITY_ERROR, SEVERITY_WARNING };

extern const struct finding_kind_info {
    const char *name;
    const char *meaning, *harm, *remedy; /* for a code-scanning page */
    enum severity severity;
} finding_kinds[FINDING_KIND_COUNT];

enum access_kind {
    ACCESS_KIND_READ,
    ACCESS_KIND_WRITE,
    ACCESS_KIND_ATOMIC,
    ACCESS_KIND_PREFETCH,
    ACCESS_KIND_BARRIER,
    ACCESS_KIND_ASYNC_COPY,
    ACCESS_KIND_WAIT,
    ACCESS_KIND_SUB_GROUP,
};

/* Where machine code runs. Of a kernel of lane IR, it has at most the warp within its group. */
struct site {
    const char *function; /* may be NULL */
    uint32_t pc, core, warp;
    uint64_t lanes;
    const char *instruction; /* may be NULL */
};

/* Who did what, and where. */
struct accessor {
    struct location location;
    enum access_kind access_kind;
    bool is_group;        /* an asynchronous copy is nobody's in particular */
    bool is_unknown;      /* it is of some group that has ended */
    bool has_local_index; /* beside its site: its group, and in work_item[0] its number there */
    uint32_t work_item[3], group[3];
    struct site site; /* for machine code, in place of those two */
};

/* Neighbouring warps of one group or core that are at the same place. */
struct warp_span {
    struct accessor first;
    uint32_t last;
    bool at_barrier;
};

/* Without a space, there is none. */
struct finding_object {
    const char *space, *name; /* the name may be NULL */
    uint64_t start;
    uint32_t size, element_size;
    uint32_t rows[2]; /* in an array of arrays, the bytes of the outer elements; otherwise 0 */
    bool is_freed;
    const char *title; /* for one without a name; may be NULL */
};

/* An access to an image. The layers of an array are its last axis. */
struct finding_image {
    const char *name, *channel_type;
    enum number_kind colour_kind; /* that the type needs */
    unsigned axes;
    uint32_t sampler;
    bool has_real_point;
    uint32_t size[3];
    double point[3];
};

enum relation { OTHER_GROUP, SAME_GROUP, SAME_WARP };

/* Of the races of OpenCL kernels, with the surely harmful first. */
enum race_kind {
    RACE_NONE,
    RACE_BETWEEN_GROUPS,
    RACE_IN_GROUP,
    RACE_WEAK_BARRIER, /* one lies between, but lacks the flag */
    RACE_IN_WARP,
    RACE_BESIDE_ATOMICS, /* of a plain read */
    RACE_WITHOUT_ACQUIRE,
    RACE_WITH_DMA, /* in machine code */
    RACE_KIND_COUNT
};

extern const char *const race_kind_names[RACE_KIND_COUNT];

/* More lines that have to do with a finding's cause. The first few of each kind are kept. */
struct finding_notes {
    unsigned count;
    struct finding_note {
        enum note_kind {
            NOTE_BARRIER_BEFORE,
            NOTE_BARRIER_AFTER,
            NOTE_RACES_TOO,
            NOTE_USED_TOO
        } kind;
        struct location location;
    } at[16];
};

void finding_notes_add(struct finding_notes *notes, enum note_kind kind, struct location location);

/* Both may be NULL. */
struct quoter {
    /* Returns the text of a line for the caller to free, or NULL. */
    char *(*quote)(const void *context, struct location location);
    /* Returns the name of the host's string that holds the line, or NULL. */
    const char *(*origin)(const void *context, struct location location);
    const void *context;
};

struct finding {
    enum cause cause;
    /* Only for CAUSE_STATED. The reason is the whole message, unless it follows an accessor. */
    enum finding_kind kind;
    const char *reason;
    enum severity severity; /* some kinds and causes are warnings anyway */

    /* The GPU adds these. */
    const char *kernel;
    const struct isa *isa;
    uint32_t code_address;
    struct quoter quoter;

    /* A checker tells of a finding twice. It is provisional when first met, in case the launch
     * never ends. The launch's end brings the final word: with a count, and only if no other caused
     * it. */
    bool is_provisional;
    uint64_t count;

    struct accessor accessor;
    uint64_t address; /* of an access, as wide as the code has it */
    uint32_t size, alignment;
    struct finding_object object; /* that was accessed, or that had no value */
    int64_t index;                /* a bad subscript, or the work-items that met */
    uint32_t limit;               /* and how many there are */

    struct finding_image image;

    /* The other side of a race, or where other work-items wait. Its file may be NULL. */
    struct accessor other;
    enum relation relation;
    enum race_kind race;
    const char *alias; /* the other argument */
    enum open_result open_result;

    /* Findings with one such name are told as one. Both may be NULL. */
    const char *cause_name;
    const struct finding_notes *notes;

    /* For a race, a barrier that lacks a flag. For an undefined value, where it was declared or,
     * with `was_loaded`, read at `origin_address`. Its file may be NULL. */
    struct accessor origin;
    bool was_loaded, was_exchanged; /* the second: it is from a lane that is not there */
    uint32_t origin_address;
    const char *origin_register; /* if it was never written */

    /* Of a launch that is stopped, or deadlocked. */
    ARRAY(struct warp_span) warps;
    uint64_t groups_done, groups; /* if it has a grid */
    double seconds;               /* also after which a watchdog would strike */

    int32_t exit_code;
    const char *call, *error; /* of a wrong call, whose place is `origin`; the second may be NULL */
};

static inline const char *finding_kind_name(enum finding_kind kind)
{
    return finding_kinds[kind].name;
}

/* Whether some lanes are at fault, and not the launch as a whole. */
static inline bool finding_has_accessor(const struct finding *finding)
{
    return finding->cause ? finding->cause != CAUSE_UNCHECKED : finding->kind < FINDING_TIMEOUT;
}

/* In the order of their groups or cores, and of their numbers there. Short of memory, it is lost.
 */
void finding_add_warp(struct finding *finding, struct accessor warp, bool at_barrier);

/* As docs/reports.md describes it. NULL if memory runs out. */
json_t *finding_to_json(const struct finding *finding);

/* Takes over the line's text. That and `origin` may be NULL. */
json_t *location_to_json(struct location location, char *text, const char *origin);
/* Of such an object: the name that leads to its file from the command's working folder. */
const char *location_path(const json_t *place);

/* wording.c: the message, and those of the notes at `accessor`, `other` and `origin`. */
void finding_describe(const struct finding *finding, struct bytes *out);
void finding_describe_own(const struct finding *finding, struct bytes *out);
void finding_describe_other(const struct finding *finding, struct bytes *out);
void finding_describe_origin(const struct finding *finding, struct bytes *out);

const char *note_message(enum note_kind kind);

/* Of an address within or near an object. The second needs an array. */
int64_t object_offset(const struct finding_object *object, uint64_t address);
int64_t object_index(const struct finding_object *object, uint64_t address);

static inline bool object_has_name(const struct finding_object *object)
{
    return object->name && object->name[0];
}

static inline bool object_is_array(const struct finding_object *object)
{
    return object_has_name(object) && object->element_size && object->size >= object->element_size;
}
