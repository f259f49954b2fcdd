/* Conveniences over libdw. */
#pragma once

#include "base/util.h"

#include <elfutils/libdw.h>

/* `dwarf` may be NULL. */
#define EACH_UNIT(unit, dwarf)  \
    for (Dwarf_CU *next = NULL; \
         (dwarf) && dwarf_get_units(dwarf, next, &next, NULL, NULL, &(unit), NULL) == 0;)

#define EACH_CHILD(child, parent)                                                   \
    for (Dwarf_Die room, *child = dwarf_child(parent, &room) ? NULL : &room; child; \
         child = dwarf_siblingof(child, child) ? NULL : child)

/* 0 if the entry has none. */
static inline uint32_t attribute_number(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(entry, name, &attribute), &value);
    return (uint32_t)value;
}

/* These two take NULL too. */
static inline bool is_runtime_header(const char *file)
{
    return file && starts_with(basename(file), "vx_") && ends_with(file, ".h");
}

static inline const char *plain_path(const char *file)
{
    while (file && starts_with(file, "./"))
        file += 2;
    return file;
}
