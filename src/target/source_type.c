#include "target/source_type.h"

#include "base/util.h"

static const struct source_type SCALARS[] = {
    {TYPE_VOID, "void"},         {TYPE_BOOL, "bool", 1},         {TYPE_SIGNED, "char", 1},
    {TYPE_SIGNED, "short", 2},   {TYPE_SIGNED, "int", 4},        {TYPE_SIGNED, "long", 8},
    {TYPE_UNSIGNED, "uchar", 1}, {TYPE_UNSIGNED, "ushort", 2},   {TYPE_UNSIGNED, "uint", 4},
    {TYPE_UNSIGNED, "ulong", 8}, {TYPE_REAL, "half", 2},         {TYPE_REAL, "float", 4},
    {TYPE_REAL, "double", 8},    {TYPE_UNSIGNED, "unsigned", 4},
};

const struct source_type *scalar_type(enum type_kind kind, uint32_t size)
{
    for (const struct source_type *type = SCALARS; type < SCALARS + COUNT_OF(SCALARS); type++)
        if (type->kind == kind && type->size == size)
            return type;
    return SCALARS;
}

const struct source_type *scalar_type_named(const char *name)
{
    for (const struct source_type *type = SCALARS; type < SCALARS + COUNT_OF(SCALARS); type++)
        if (same_text(type->name, name))
            return type;
    return NULL;
}
