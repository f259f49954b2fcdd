#include "tools/timing/adapter.h"
#include "tools/profile/profile_packet.h"

void *profiler_open(struct gpu *gpu, size_t size)
{
    const struct machine *machine = gpu->setup.machine;
    struct profiler *profiler = calloc(1, size);
    if (!profiler)
        return NULL;
    profiler->gpu = gpu;
    profiler->coalescer.shape = memory_shape_of(machine);
    profiler->has_model = timing_open(&profiler->timing, machine,
                                      pipeline_of(machine, target_of(machine->isa)->pipeline));
    if (!profiler->has_model) {
        timing_close(&profiler->timing);
        profiler->timing = (struct timing){machine};
    }
    return profiler;
}

static void free_program(struct machine_code *code)
{
    profile_close(&code->profile);
    ARRAY_FREE(code->ops);
    free(code);
}

void profiler_close(void *state)
{
    struct profiler *profiler = state;
    EACH (code, profiler->programs)
        free_program(*code);
    ARRAY_FREE(profiler->programs);
    bytes_free(&profiler->packet);
    timing_close(&profiler->timing);
    free(profiler);
}

bool profiler_begin(struct profiler *profiler, const struct timed_launch *launch)
{
    const struct tools *tools = &profiler->gpu->tools;
    profiler->timing.listeners = tools->count > 1 ? tools : NULL;
    return profiler->is_running = profiler->has_model && timing_begin(&profiler->timing, launch);
}

bool profiler_advance(void *state, uint64_t until)
{
    struct profiler *profiler = state;
    bool goes_on = profiler->is_running;
    while (goes_on && (goes_on = timing_advance(&profiler->timing)) && now() < until)
        continue;
    return goes_on;
}

void profiler_send(struct profiler *profiler, struct profile *profile, struct launch_record *record)
{
    struct bytes *packet = &profiler->packet;
    bytes_clear(packet);
    if (profile && profiler->gpu->setup.counts_only)
        profile_drop_timing(profile);
    record->cycles = profile ? profile->usage.cycles : 0;
    if (profile)
        packet_pack(profile, packet);
    profiler->is_running = false;
    record->packet = reader_of(packet->data, packet->failed ? 0 : packet->size);
}

void profiler_end(void *state, struct launch_record *record)
{
    struct profiler *profiler = state;
    if (profiler->is_running)
        timing_end(&profiler->timing);
    profiler_send(profiler, profiler->is_running ? profiler->timing.launch.profile : NULL, record);
}

void attach_source(struct profile *profile, const char *file, const struct source *source)
{
    uint32_t known = profile->files.count;
    struct profile_file *entry = profile_file(profile, file);
    struct bytes text = {0};
    if (profile->files.count > known && source_text(source, file, &text))
        profile_set_text(profile, entry, bytes_text(&text));
    bytes_free(&text);
}

static bool is_in_memory(const struct profile *profile, key_function *key_at, void *context)
{
    EACH (instruction, profile->instructions)
        if (key_at(context, instruction->address) != instruction->key)
            return false;
    return true;
}

struct machine_code *profiler_program(struct profiler *profiler, const char *name, uint64_t origin,
                                      key_function *key_at, void *context)
{
    EACH (known, profiler->programs)
        if ((*known)->origin == origin && same_text((*known)->profile.name, name) &&
            is_in_memory(&(*known)->profile, key_at, context))
            return *known;
    struct machine_code *code = calloc(1, sizeof *code);
    if (!code)
        return NULL;
    code->origin = origin;
    if (profile_open(&code->profile, name, profiler->gpu->setup.isa, profiler->timing.machine) &&
        ARRAY_PUSH(profiler->programs, code))
        return code;
    free_program(code);
    return NULL;
}

const struct timed_op *machine_code_add(struct machine_code *code,
                                        const struct description *description, struct timed_op op)
{
    op.instruction = code->ops.count;
    code->profile.has_failed |= !ARRAY_RESERVE(code->ops, op.instruction + 1ULL);
    if (code->profile.has_failed || !profile_add(&code->profile, description))
        return NULL;
    code->ops.at[code->ops.count++] = op;
    return &code->ops.at[op.instruction];
}
