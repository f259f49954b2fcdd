#include "target/rogue/core/kernel.h"

static void free_kernel(struct usc_kernel *kernel, struct gpu *gpu)
{
    if (kernel->program.code)
        generic_target.unload(gpu, &kernel->program);
    lir_free(&kernel->info.program);
    usc_translation_free(&kernel->translation);
    free(kernel);
}

static void print_guest(const struct kernel_info *info, uint32_t guest, struct bytes *out)
{
    const struct usc_kernel *kernel = (const struct usc_kernel *)info;
    usc_print(&kernel->shader->groups.at[guest - 1], out);
}

static bool load_kernel(struct usc_kernel *kernel, struct gpu *gpu,
                        const struct usc_dispatch *dispatch, struct diag *diag)
{
    const struct usc_shader *shader = kernel->shader = dispatch->shader;
    struct usc_translation *translation = &kernel->translation;
    if (!usc_translate(translation, shader, &dispatch->setting, diag))
        return false;
    kernel->info = (struct kernel_info){shader->name,
                                        "",
                                        shader->name,
                                        .has_barrier = translation->has_barrier,
                                        .polls = translation->waits_for_others,
                                        .print_guest = print_guest,
                                        .program = translation->program};
    translation->program = (struct lir_program){0};
    kernel->program = (struct program){{.kernels = {&kernel->info, 1}, 32}};
    return generic_target.load(gpu, &kernel->program, diag) || FAIL_NO_MEMORY(diag);
}

struct usc_kernel *kernel_store_find(struct kernel_store *store, struct gpu *gpu,
                                     const struct usc_dispatch *dispatch, struct diag *diag)
{
    struct stored_kernel added = {.key.setting = dispatch->setting};
    memcpy(added.key.name, dispatch->shader->name, sizeof added.key.name);
    const struct stored_kernel *known = TABLE_FIND(store->all, &added.key);
    if (known)
        return known->kernel;
    store->loading = added.kernel = calloc(1, sizeof *added.kernel);
    if (!added.kernel)
        (void)FAIL_NO_MEMORY(diag);
    else if (load_kernel(added.kernel, gpu, dispatch, diag) &&
             (TABLE_ADD(store->all, added) || FAIL_NO_MEMORY(diag)))
        return added.kernel;
    else
        free_kernel(added.kernel, gpu);
    return NULL;
}

void kernel_store_free(struct kernel_store *store, struct gpu *gpu)
{
    EACH (stored, store->all)
        free_kernel(stored->kernel, gpu);
    TABLE_FREE(store->all);
}
