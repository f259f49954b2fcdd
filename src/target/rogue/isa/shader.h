/* A whole program for the USC, decoded. */
#pragma once

#include "base/array.h"
#include "base/diag.h"
#include "target/rogue/isa/isa.h"

enum { MOST_SHADER_GROUPS = 1 << 20 };

struct usc_shader {
    char name[20]; /* by a digest of its code */
    ARRAY(struct usc_group) groups;
    struct bytes code, listing; /* the second has a line for each group */
};

/* It goes up to the first group that ends it and that no branch passes. Free it even after a
 * failure. */
bool usc_shader_read(struct usc_shader *shader, const uint8_t *code, size_t room,
                     struct diag *diag);
void usc_shader_free(struct usc_shader *shader);

/* The index of the group that starts there, or else their count. */
uint32_t usc_group_at(const struct usc_shader *shader, uint32_t offset);
