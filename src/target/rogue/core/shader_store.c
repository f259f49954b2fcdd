#include "target/rogue/core/stream.h"

static const struct usc_shader *forget(struct usc_shader *shader)
{
    if (shader)
        usc_shader_free(shader);
    free(shader);
    return NULL;
}

static struct usc_shader *keep(struct shader_store *store, struct usc_shader *shader)
{
    struct stored_shader added = {.shader = shader},
                         *known = TABLE_FIND(store->by_name, shader->name);
    memcpy(added.key, shader->name, sizeof added.key);
    if (!known && TABLE_ADD(store->by_name, added))
        return shader;
    forget(shader);
    return known ? known->shader : NULL;
}

const struct usc_shader *shader_store_find(struct shader_store *store,
                                           const struct address_space *space, uint32_t offset,
                                           struct diag *diag)
{
    struct reach code = address_space_reach(space, USC_HEAP + offset);
    if (!code.size) {
        diag_set(diag, "a task starts at 0x%08x, where no code is mapped", offset);
        return NULL;
    }
    struct shader_at *last = TABLE_FIND(store->by_offset, &offset);
    if (last && last->shader->code.size <= code.size &&
        memcmp(last->shader->code.data, code.bytes, last->shader->code.size) == 0)
        return last->shader;
    struct usc_shader *shader = malloc(sizeof *shader);
    if (shader && !usc_shader_read(shader, code.bytes, code.size, diag)) {
        (void)FAIL_AT(diag, "the shader at 0x%08x", offset);
        return forget(shader);
    }
    if (!shader || !(shader = keep(store, shader))) {
        (void)FAIL_NO_MEMORY(diag);
        return NULL;
    }
    if (last)
        last->shader = shader;
    else
        (void)TABLE_ADD(store->by_offset, (struct shader_at){offset, shader});
    return shader;
}

void shader_store_free(struct shader_store *store)
{
    EACH (stored, store->by_name)
        forget(stored->shader);
    TABLE_FREE(store->by_name);
    TABLE_FREE(store->by_offset);
}
