#include "target/rogue/isa/shader.h"

#include "base/digest.h"

#include <inttypes.h>
#include <stdio.h>

uint32_t usc_group_at(const struct usc_shader *shader, uint32_t offset)
{
    uint32_t low = 0, high = shader->groups.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (shader->groups.at[middle].offset == offset)
            return middle;
        *(shader->groups.at[middle].offset < offset ? &low : &high) =
            middle + (shader->groups.at[middle].offset < offset);
    }
    return shader->groups.count;
}

static bool refuse(const uint8_t *code, size_t room, const struct usc_group *group,
                   struct diag *diag)
{
    if (!group->size || group->size > room - group->offset)
        return FAIL(diag, "the code is cut short at byte %u", group->offset);
    char bytes[3 * LONGEST_GROUP + 1];
    for (size_t i = 0; i < group->size; i++)
        snprintf(bytes + 3 * i, sizeof bytes - 3 * i, " %02x", code[group->offset + i]);
    return FAIL(diag, "at byte %u of the code,%s is no instruction group for compute",
                group->offset, bytes);
}

static bool read_groups(struct usc_shader *shader, const uint8_t *code, size_t room,
                        struct diag *diag)
{
    struct usc_group group = {0};
    for (uint32_t farthest = 0; !group.ends || group.offset < farthest;) {
        if (shader->groups.count == MOST_SHADER_GROUPS)
            return FAIL(diag, "a shader has at most %d instruction groups", MOST_SHADER_GROUPS);
        if (!usc_decode(code, room, group.offset + group.size, &group))
            return refuse(code, room, &group, diag);
        if (!ARRAY_PUSH(shader->groups, group))
            return FAIL_NO_MEMORY(diag);
        if (usc_control(&group).code == USC_br && usc_branch_target(&group) < room)
            farthest = MAX(farthest, usc_branch_target(&group));
    }
    bytes_append(&shader->code, code, group.offset + group.size);
    return true;
}

bool usc_shader_read(struct usc_shader *shader, const uint8_t *code, size_t room, struct diag *diag)
{
    *shader = (struct usc_shader){0};
    if (!read_groups(shader, code, room, diag))
        return false;
    EACH (group, shader->groups) {
        usc_print(group, &shader->listing);
        bytes_append_text(&shader->listing, "\n");
    }
    snprintf(shader->name, sizeof shader->name, "usc@%012" PRIx64,
             digest_of(shader->code.data, shader->code.size).low & low_bits(48));
    return (!shader->code.failed && !shader->listing.failed) || FAIL_NO_MEMORY(diag);
}

void usc_shader_free(struct usc_shader *shader)
{
    ARRAY_FREE(shader->groups);
    bytes_free(&shader->code);
    bytes_free(&shader->listing);
}
