#include "target/generic/timing/replay.h"

static enum access access_through(const struct argument *argument)
{
    return argument->kind == ARGUMENT_CONSTANT || strstr(argument->qualifiers, "const")
               ? ACCESS_READ
               : ACCESS_WRITE;
}

/* Any word of a value may be a pointer to shared memory. */
static bool add_targets(struct snapshot *snapshot, const struct gpu *gpu,
                        const struct argument *argument, enum access access)
{
    struct memory *memory = gpu->setup.memory;
    const uint8_t *bytes = gpu->job.dispatch->arguments;
    if (argument->kind == ARGUMENT_GLOBAL || argument->kind == ARGUMENT_CONSTANT)
        return access_through(argument) != access ||
               snapshot_add(snapshot, memory, argument_word(bytes, argument), access);
    bool is_added = true;
    for (uint32_t at = 0; argument->kind == ARGUMENT_VALUE && at + 8 <= argument->size; at += 8) {
        uint64_t pointer;
        memcpy(&pointer, bytes + argument->offset + at, sizeof pointer);
        is_added &= snapshot_add(snapshot, memory, memory_address(memory, pointer), ACCESS_WRITE);
    }
    return is_added;
}

/* Images are not copied. What may be written goes first, since two arguments may share a region. */
bool replay_prepare(struct replay *replay, const struct gpu *gpu)
{
    const struct dispatch *dispatch = gpu->job.dispatch;
    const struct program_code *code = dispatch->program->code;
    struct snapshot *snapshot = &replay->memory;
    bool can_replay = snapshot_add(snapshot, gpu->setup.memory, code->data, ACCESS_WRITE) &&
                      snapshot_add(snapshot, gpu->setup.memory, gpu->setup.parameters, ACCESS_READ);
    EACH (argument, dispatch->kernel->arguments)
        can_replay = can_replay && !same_text(argument->access, "read_write") &&
                     add_targets(snapshot, gpu, argument, ACCESS_WRITE);
    EACH (argument, dispatch->kernel->arguments)
        can_replay = can_replay && add_targets(snapshot, gpu, argument, ACCESS_READ);
    return can_replay;
}

static bool help_without_effect(void *context, const struct lir_call *call,
                                struct timeslice *timeslice)
{
    const struct call_handler *helper = context;
    return call->helper == HELPER_PRINTF || call->helper == HELPER_WRITE_IMAGE ||
           helper->function(helper->context, call, timeslice);
}

bool replay_begin(struct replay *replay, struct profile *profile, struct timeslice *timeslice)
{
    if (!(replay->estimates = profile_copy_stats(profile)))
        return false;
    EACH (instruction, profile->instructions) {
        instruction->stats = (struct stats){0};
        memset(instruction->divergences, 0, sizeof instruction->divergences);
        free(instruction->worst);
        instruction->worst = NULL;
    }
    replay->usage = profile->usage;
    bytes_clear(&profile->timeline.rows);
    profile->launches--;

    replay->helper = timeslice->helpers[0];
    timeslice->helpers[0] = (struct call_handler){help_without_effect, &replay->helper};
    timeslice->pages = replay->memory.pages;
    return true;
}

void replay_abandon(const struct replay *replay, struct profile *profile)
{
    const struct stats *estimate = replay->estimates;
    EACH (instruction, profile->instructions)
        instruction->stats = *estimate++;
    profile->usage = replay->usage;
    bytes_clear(&profile->timeline.rows);
}

void replay_free(struct replay *replay)
{
    snapshot_free(&replay->memory);
    free(replay->estimates);
    *replay = (struct replay){0};
}
