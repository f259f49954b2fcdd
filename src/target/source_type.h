/* The types of a program's source, whichever form its debug information has. */
#pragma once

#include "base/array.h"
#include "module/source_map.h"

struct member {
    const char *name;
    const struct source_type *type;
    uint64_t first_bit;
    uint32_t bits; /* of a bit-field; otherwise 0 */
};

/* No pointer in it is NULL, but `element` for a kind that has none. Damaged information may give
 * any sizes, and types that hold themselves. */
struct source_type {
    enum type_kind kind;
    const char *name; /* may be empty */
    uint32_t size;
    const struct source_type *element; /* or what a pointer points at */
    uint32_t count;
    ARRAY(struct member) members;
};

/* A number of 1, 2, 4 or 8 bytes. For any other, and for TYPE_VOID, this is void. */
const struct source_type *scalar_type(enum type_kind kind, uint32_t size);
/* By its name in OpenCL C, or NULL. */
const struct source_type *scalar_type_named(const char *name);

static inline bool type_is_number(const struct source_type *type)
{
    return type->kind >= TYPE_BOOL && type->kind <= TYPE_REAL && type->size - 1 < 8;
}

static inline bool type_is_scalar(const struct source_type *type)
{
    return type_is_number(type) || (type->kind == TYPE_POINTER && type->size - 1 < 8);
}
