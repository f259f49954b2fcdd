/* Types, from DWARF. */
#include "target/vortex/debug/debug.h"

#include <dwarf.h>

enum { DEEPEST_TYPE = 256 };

static const struct source_type *type_behind(struct debug_cache *cache, Dwarf_Die *entry,
                                             unsigned depth);

/* NULL if memory runs out. */
static struct source_type *new_type(struct debug_cache *cache, struct source_type contents)
{
    struct source_type *type = malloc(sizeof *type);
    if (type && ARRAY_PUSH(cache->all_types, type))
        return memcpy(type, &contents, sizeof contents);
    free(type);
    return NULL;
}

static const char *name_of(Dwarf_Die *entry)
{
    return dwarf_diename(entry) ? dwarf_diename(entry) : "";
}

static enum type_kind kind_of_number(Dwarf_Die *type)
{
    switch (attribute_number(type, DW_AT_encoding)) {
    case DW_ATE_boolean: return TYPE_BOOL;
    case DW_ATE_float: return TYPE_REAL;
    case DW_ATE_unsigned:
    case DW_ATE_unsigned_char: return TYPE_UNSIGNED;
    default: return TYPE_SIGNED;
    }
}

static void add_members(struct debug_cache *cache, Dwarf_Die *entry, struct source_type *type,
                        unsigned depth)
{
    EACH_CHILD (child, entry) {
        bool is_stored =
            dwarf_tag(child) == DW_TAG_member || dwarf_tag(child) == DW_TAG_inheritance;
        if (!is_stored || dwarf_hasattr(child, DW_AT_declaration))
            continue;
        struct member member = {name_of(child), type_behind(cache, child, depth),
                                UINT64_C(8) * attribute_number(child, DW_AT_data_member_location) +
                                    attribute_number(child, DW_AT_data_bit_offset),
                                attribute_number(child, DW_AT_bit_size)};
        (void)ARRAY_PUSH(type->members, member);
    }
}

/* Each axis after the first makes its elements arrays. */
static void add_axes(struct debug_cache *cache, Dwarf_Die *entry, struct source_type *type)
{
    struct source_type *outer = NULL;
    EACH_CHILD (axis, entry) {
        struct source_type *own = outer ? new_type(cache, *outer) : type;
        if (!own)
            return;
        if (outer) {
            own->size = outer->size / MAX(outer->count, 1U);
            outer->element = own;
        }
        own->count = dwarf_hasattr(axis, DW_AT_upper_bound)
                         ? attribute_number(axis, DW_AT_upper_bound) + 1
                         : attribute_number(axis, DW_AT_count);
        outer = own;
    }
}

static enum type_kind kind_of(Dwarf_Die *type)
{
    switch (dwarf_tag(type)) {
    case DW_TAG_base_type:
    case DW_TAG_enumeration_type: return kind_of_number(type);
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type: return TYPE_POINTER;
    case DW_TAG_array_type: return dwarf_hasattr(type, DW_AT_GNU_vector) ? TYPE_VECTOR : TYPE_ARRAY;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type: return TYPE_STRUCT;
    default: return TYPE_VOID;
    }
}

/* It is known before its parts are, since they may point to it. */
static const struct source_type *read_type(struct debug_cache *cache, Dwarf_Die *entry,
                                           unsigned depth)
{
    Dwarf_Word size = 0;
    dwarf_aggregate_size(entry, &size);
    const struct source_type *none = scalar_type(TYPE_VOID, 0);
    struct source_type *type =
        new_type(cache, (struct source_type){kind_of(entry), name_of(entry), (uint32_t)size, none});
    if (!type || !TABLE_ADD(cache->types, (struct known_type){dwarf_dieoffset(entry), type}))
        return none;
    type->element = type_behind(cache, entry, depth);
    if (type->kind == TYPE_STRUCT)
        add_members(cache, entry, type, depth);
    else if (type->kind == TYPE_ARRAY || type->kind == TYPE_VECTOR)
        add_axes(cache, entry, type);
    return type;
}

/* A typedef or a qualifier is the type behind it. */
static const struct source_type *type_behind(struct debug_cache *cache, Dwarf_Die *entry,
                                             unsigned depth)
{
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    if (depth == DEEPEST_TYPE ||
        !dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &attribute), &type) ||
        dwarf_peel_type(&type, &type) != 0)
        return scalar_type(TYPE_VOID, 0);
    const struct known_type *known = TABLE_FIND(cache->types, &(Dwarf_Off){dwarf_dieoffset(&type)});
    return known ? known->type : read_type(cache, &type, depth + 1);
}

const struct source_type *type_of_entry(struct debug_cache *cache, Dwarf_Die *entry)
{
    return type_behind(cache, entry, 0);
}
