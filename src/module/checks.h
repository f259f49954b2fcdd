/* What a kernel that was compiled for `heddle check` tells the checker about itself.
 *
 * Such a kernel touches no buffer and no local memory, and of its private variables only the direct
 * ones. It calls the checker, each time for one "site". A value crosses as its elements, then the
 * undefined bits of each element, then one tag. The tag is the number of a variable: the one in
 * which the undefined bits were born or, for a pointer that has none, the one that it was derived
 * from.
 *
 * A real number is defined as a whole or not at all, so it has a tag, or 0, in place of its
 * undefined bits. The pointer that is accessed has one word for them, however wide it is. */
#pragma once

#include "lir/lir.h"
#include "lir/touch.h"
#include "module/open_result.h"

/* The second stands for the first where 0 would mean that all is defined. */
enum { TAG_UNKNOWN, TAG_NAMELESS };
enum { CHECK_SITE_BITS = 20, CHECK_MOST_ELEMENTS = 16 };
enum { CHECK_MOST_PRIVATE = LIR_LOCAL_BASE - LIR_PRIVATE_BASE };

/* With what each call reads, and after the arrow what it writes. Capitals stand for values that
 * come with their undefined bits and tag. */
enum check_op {
    CHECK_BEGIN, /* the address of each variable of kind VARIABLE_STATIC */
    /* These three get the low word of their pointer, after HELPER_CHECK_POINTER has seen the rest.
     */
    CHECK_LOAD,   /* POINTER -> VALUE */
    CHECK_STORE,  /* POINTER, VALUE */
    CHECK_ATOMIC, /* POINTER, VALUE, EXPECTED -> VALUE */
    CHECK_FILL,   /* POINTER, BYTE, size */
    CHECK_COPY,   /* TO, FROM, size */
    /* These four are the calls of guards, so they start with a number, 0, and a limit, and are made
     * only if the number reaches that in some lane. */
    CHECK_SUBSCRIPT, /* whether the index is undefined */
    CHECK_DIRECT,    /* the offset in the variable, its undefined bits and its tag */
    CHECK_USE,       /* the tag of the undefined bits */
    CHECK_RESULT,
    CHECK_WARP_BARRIER, /* flags */
    CHECK_FENCE,
    /* For the functions that hand values round. A tag stands for a value, and 0 for a defined one.
     */
    CHECK_OFFER,    /* tag */
    CHECK_EXCHANGE, /* the three arguments after the value, or zeros -> tag */
    /* The operands of image_call.h; then the colour's undefined bits and
     * its tag, and the undefined bits and tag of the rest. A read gives a tag, or 0. */
    CHECK_READ_IMAGE,
    CHECK_WRITE_IMAGE,
    /* The group meets at these three, and a barrier follows. Their last operand is a hash of the
     * rounds of the loops around them. */
    CHECK_BARRIER,    /* flags, round */
    CHECK_ASYNC_COPY, /* TO, FROM, count, stride, event, round */
    CHECK_WAIT,       /* EVENTS, count, round */
    CHECK_EVENT,      /* -> that of the last copy */
    CHECK_STATEMENT,  /* the mirror; for the debugger, with the statement's number as its detail */
    CHECK_OP_COUNT
};

static inline bool check_moves_value(enum check_op op)
{
    return op >= CHECK_LOAD && op <= CHECK_ATOMIC;
}

static inline bool check_is_guard(enum check_op op)
{
    return op >= CHECK_SUBSCRIPT && op <= CHECK_RESULT;
}

static inline bool check_is_collective(enum check_op op)
{
    return op >= CHECK_BARRIER && op <= CHECK_WAIT;
}

/* The flags of a barrier. */
enum { LOCAL_FENCE = 1, GLOBAL_FENCE = 2 };

/* What an atomic or a fence orders, as in C11. The third says that its scope is no wider than the
 * work-group, and the last that it is a mem_fence of OpenCL 1.2, which has no memory model. */
enum sync { SYNC_ACQUIRES = 1, SYNC_RELEASES = 2, SYNC_IN_GROUP = 4, SYNC_IS_INFORMAL = 8 };

/* The `detail` of the sites of some ops. */
enum subscript_kind { SUBSCRIPT_REFUSES = 1 /* the next access */, SUBSCRIPT_IN_BYTES = 2 };
enum use { USE_BRANCH, USE_PRINT };
/* Whose values a member gets. The members are the lanes of a warp, unless the last bit is set. */
enum exchange {
    FROM_MEMBER,
    FROM_XOR,
    FROM_BELOW,
    FROM_ABOVE,
    FROM_ROTATED,
    FROM_FIRST,
    FROM_ALL,
    FROM_INCLUSIVE,
    FROM_EXCLUSIVE,
    EXCHANGE_PATTERN = 15,
    EXCHANGE_NEEDS_ALL = 16,
    EXCHANGE_IN_GROUP = 32
};

struct check_site {
    uint32_t op; /* enum check_op */
    /* enum lir_space, of the first pointer and of the second. LIR_SPACE_COUNT is for a generic one.
     */
    uint32_t space, from_space;
    /* Bytes in an element, and elements. For an asynchronous copy, the bytes that are no padding.
     */
    uint32_t size, count;
    uint32_t alignment;
    uint32_t variable, from_variable; /* what the pointers surely come from, or TAG_UNKNOWN */
    uint32_t detail;                  /* for an atomic, its enum lir_atomic */
    uint32_t sync;                    /* bits of enum sync */
    /* For a copy of a known type: from here on in `layouts`, `size` bytes that are 0 for padding.
     * Otherwise `size` is 0. */
    uint32_t layout;
    uint32_t is_pointer : 1, is_real : 1; /* the value */
    uint32_t
        is_cas_load : 1;   /* an atomic load, or a plain one that starts a compare-exchange loop */
    uint32_t is_store : 1; /* an exchange that does not read, or a write to a direct variable */
    uint32_t is_volatile : 1;
    uint32_t is_alone : 1; /* between its barriers, nothing could race with it in local memory */
    uint32_t steers : 1;   /* what it loads may decide whether a barrier is reached */
    uint32_t fences : 2;   /* the flags of a barrier, if they are constant */
    uint32_t unused : 23;
    /* Its places in two orders of the code, which differ only on the arms of a branch. */
    uint32_t order, other_order;
    uint32_t used_at;          /* the order by which a load's value is surely needed */
    struct lir_guest position; /* its file is in the checks' strings */
};

/* Through its first pointer, for an op that accesses memory. */
static inline enum touch touch_at(const struct check_site *site)
{
    return site->op == CHECK_LOAD     ? (site->is_cas_load ? TOUCH_CAS_LOAD : TOUCH_READ)
           : site->op == CHECK_ATOMIC ? TOUCH_ATOMIC
                                      : TOUCH_WRITE;
}

/* Whether they lie in different arms of a branch. */
static inline bool are_exclusive(const struct check_site *a, const struct check_site *b)
{
    return (a->order < b->order) != (a->other_order < b->other_order);
}

enum variable_kind {
    VARIABLE_REGISTER, /* has no address */
    VARIABLE_DIRECT,   /* a private one that the kernel keeps and tests by itself */
    VARIABLE_PRIVATE,  /* `place` is its offset */
    VARIABLE_STATIC,   /* local, constant or global */
    VARIABLE_ARGUMENT, /* what a pointer argument points at; `place` is its index */
};

struct check_variable {
    uint32_t kind, space, place;
    uint32_t size, element_size; /* either may be 0 for "not known here" */
    uint32_t rows[2];            /* in an array of arrays: the bytes of the outer two elements */
    uint32_t is_constant;        /* of a static one */
    uint32_t touches;            /* in global memory: a bit for each enum touch that it may get */
    uint32_t name;               /* in the strings */
    struct lir_guest position;   /* of its declaration, or else of its kernel */
};

/* Site 0 is the kernel's CHECK_BEGIN, and variables 0 and 1 stand for the two tags without a name.
 */
struct checks {
    ARRAY(struct check_site) sites;
    ARRAY(struct check_variable) variables;
    ARRAY(char) strings;
    ARRAY(uint8_t) layouts;
    ARRAY(char) source_map; /* see source_map.h; empty without the debugger */
    uint32_t private_size;  /* of the private variables that the checker keeps */
};

void checks_write(const struct checks *checks, struct bytes *out);
void checks_read(struct checks *checks, struct reader *in);
void checks_free(struct checks *checks);

/* The checker trusts tables that pass. The program must be verified. */
bool checks_verify(const struct checks *checks, const struct lir_program *program,
                   uint32_t argument_count, struct diag *diag);
