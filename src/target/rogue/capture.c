/* Rogue's side of a captured launch: one dispatch, as its control stream and its PDS programs have
 * left it, and all of the general heap. */
#include "target/capturer.h"
#include "target/rogue/rogue.h"

/* The most that the fields of a control stream can give. */
enum { LARGEST_GROUP = 512, MOST_COMMON_BYTES = 511 * COMMON_UNIT, MOST_REGISTERS = 2 * 63 * 4 };

struct own_job {
    struct usc_dispatch dispatch;
    struct usc_shader shader, clearing;
};

static void drop_output(region_list *outputs, uint32_t address)
{
    uint32_t count = regions_up_to(outputs->at, outputs->count, address);
    if (count && address < region_end(outputs->at[count - 1]))
        ARRAY_REMOVE(*outputs, count - 1);
}

/* What is left in scratch memory depends on the order of the groups. */
static void drop_scratch(region_list *outputs, const struct usc_dispatch *dispatch)
{
    struct usc_translation translation;
    if (usc_translate(&translation, dispatch->shader, &dispatch->setting, &(struct diag){0}))
        EACH (access, translation.accesses)
            if (access->is_private && access->descriptor)
                drop_output(outputs, dispatch->parameters.shared[access->descriptor - 1]);
    usc_translation_free(&translation);
}

static bool save(struct gpu *gpu, struct saved_job *saved, struct diag *diag)
{
    const struct usc_dispatch *dispatch = dispatch_of(gpu);
    const struct usc_parameters *parameters = &dispatch->parameters;
    const struct bytes *clearing =
        dispatch->clearing ? &dispatch->clearing->code : &(struct bytes){0};
    struct bytes *out = &saved->writer->sections[SECTION_JOB];
    bytes_append(out, dispatch->groups, sizeof dispatch->groups);
    bytes_put_u32(out, dispatch->group_size);
    bytes_put_u32(out, dispatch->registers);
    bytes_put_u32(out, dispatch->common_bytes);
    bytes_put_u32(out, dispatch->shared_words);
    bytes_append(out, dispatch->setting.presets, sizeof dispatch->setting.presets);
    bytes_append(out, parameters->presets, sizeof parameters->presets);
    bytes_append(out, parameters->shared, sizeof parameters->shared);
    bytes_put_blob(out, dispatch->shader->code.data, dispatch->shader->code.size);
    bytes_put_blob(out, clearing->data, clearing->size);

    if (!regions_list(dispatch->memory, &saved->outputs))
        return FAIL_NO_MEMORY(diag);
    drop_output(&saved->outputs, gpu->setup.parameters);
    regions_save(saved->writer, dispatch->memory, &saved->outputs);
    drop_scratch(&saved->outputs, dispatch);
    return true;
}

static bool are_presets(const struct usc_preset presets[MOST_PRESETS])
{
    for (const struct usc_preset *preset = presets; preset < presets + MOST_PRESETS; preset++)
        if ((preset->bank && preset->bank != BANK_INPUT && preset->bank != BANK_COEFFICIENT) ||
            preset->id > PRESET_AXES + 1)
            return false;
    return true;
}

static bool read_dispatch(struct reader *in, struct usc_dispatch *dispatch)
{
    struct usc_parameters *parameters = &dispatch->parameters;
    const uint32_t *groups = dispatch->groups;
    reader_fill(in, dispatch->groups, sizeof dispatch->groups);
    dispatch->group_size = reader_u32(in);
    dispatch->registers = reader_u32(in);
    dispatch->common_bytes = reader_u32(in);
    dispatch->shared_words = reader_u32(in);
    reader_fill(in, dispatch->setting.presets, sizeof dispatch->setting.presets);
    reader_fill(in, parameters->presets, sizeof parameters->presets);
    reader_fill(in, parameters->shared, sizeof parameters->shared);
    return !in->failed && dispatch->group_size - 1 < LARGEST_GROUP && groups[0] &&
           (uint64_t)groups[0] * dispatch->group_size <= UINT32_MAX && groups[1] - 1 < UINT16_MAX &&
           groups[2] - 1 < UINT16_MAX && dispatch->registers <= MOST_REGISTERS &&
           dispatch->common_bytes <= MOST_COMMON_BYTES &&
           dispatch->common_bytes % COMMON_UNIT == 0 && dispatch->shared_words <= USC_REGISTERS &&
           are_presets(dispatch->setting.presets);
}

static bool read_shaders(struct reader *in, struct own_job *own, struct diag *diag)
{
    size_t size;
    const uint8_t *code = reader_blob(in, &size);
    own->dispatch.shader = &own->shader;
    if (!usc_shader_read(&own->shader, code, size, diag))
        return false;
    code = reader_blob(in, &size);
    own->dispatch.clearing = size ? &own->clearing : NULL;
    return !size || usc_shader_read(&own->clearing, code, size, diag);
}

static bool restore(struct gpu *gpu, const struct capture *capture, struct restored_job *restored,
                    struct diag *diag)
{
    struct own_job *own = restored->own = calloc(1, sizeof *own);
    struct reader in = capture_reader(capture, SECTION_JOB);
    if (!own)
        return FAIL_NO_MEMORY(diag);
    if (gpu->setup.machine->bvnc != capture->machine.bvnc)
        return FAIL(diag,
                    "Mesa has compiled its shader for the core of %s, and %s has another (bvnc); "
                    "leave the machine out, and change other keys with --set",
                    capture->machine.name, gpu->setup.machine->name);
    if (!read_dispatch(&in, &own->dispatch))
        return FAIL_DAMAGED(diag, "its dispatch makes no sense");
    if (!read_shaders(&in, own, diag))
        return FAIL_AT(diag, "its shader");
    own->dispatch.memory = gpu->setup.memory;
    restored->job = rogue_job(&own->dispatch);
    return regions_restore_in_place(capture, gpu->setup.memory, diag);
}

static void release(struct restored_job *restored)
{
    struct own_job *own = restored->own;
    if (!own)
        return;
    usc_shader_free(&own->shader);
    usc_shader_free(&own->clearing);
    free(own);
}

static void list(struct gpu *gpu, const struct restored_job *restored, struct bytes *out)
{
    (void)gpu;
    bytes_append_text(out, restored->job.source.text);
}

const struct capturer rogue_capturer = {save, restore, release, .listing = list};
