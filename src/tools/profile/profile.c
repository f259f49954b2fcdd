#include "tools/profile/profile.h"

#define AS_NAME(name) #name,
const char *const state_names[] = {WARP_STATES(AS_NAME)};
const char *const unit_names[] = {UNITS(AS_NAME)};
const char *const mix_names[] = {MIXES(AS_NAME)};

void usage_add(struct usage *sum, const struct usage *part)
{
    sum->cycles += part->cycles;
    sum->core_cycles += part->core_cycles;
    sum->timed_groups += part->timed_groups;
    sum->unchecked_launches += part->unchecked_launches;
    sum->estimated_groups += part->estimated_groups;
    sum->error_cycles += part->error_cycles;
    sum->untimed_launches += part->untimed_launches;
    for (unsigned i = 0; i < UNIT_COUNT; i++)
        sum->busy[i] += part->busy[i];
}

void stats_add(struct stats *sum, const struct stats *part)
{
    for (unsigned i = 0; i < STATE_COUNT; i++)
        sum->cycles[i] += part->cycles[i];
    for (unsigned i = 0; i < COUNTER_COUNT; i++)
        sum->count[i] += part->count[i];
}

uint64_t stats_warp_cycles(const struct stats *stats)
{
    uint64_t sum = 0;
    for (unsigned i = 0; i < STATE_COUNT; i++)
        sum += stats->cycles[i];
    return sum;
}

static bool grow_index(struct profile *profile)
{
    uint32_t size = MAX(profile->index_size * 2, 64U), *index = calloc(size, sizeof *index);
    if (!index)
        return false;
    free(profile->index);
    profile->index = index;
    profile->index_size = size;
    for (uint32_t i = 0; i < profile->instructions.count; i++)
        *profile_slot(profile, profile->instructions.at[i].key) = i + 1;
    return true;
}

bool profile_open(struct profile *profile, const char *name, const struct isa *isa,
                  const struct machine *machine)
{
    *profile = (struct profile){strdup(name), isa, *machine};
    return profile->name && grow_index(profile);
}

void profile_close(struct profile *profile)
{
    EACH (instruction, profile->instructions) {
        free(instruction->text);
        free(instruction->function);
        free(instruction->worst);
    }
    EACH (file, profile->files) {
        free(file->name);
        free(file->text);
    }
    ARRAY_FREE(profile->instructions);
    ARRAY_FREE(profile->files);
    bytes_free(&profile->timeline.rows);
    free(profile->index);
    free(profile->name);
}

struct profile_file *profile_file(struct profile *profile, const char *name)
{
    EACH (file, profile->files)
        if (same_text(file->name, name))
            return file;
    char *copy = strdup(name);
    if (copy && ARRAY_PUSH(profile->files, (struct profile_file){copy}))
        return &profile->files.at[profile->files.count - 1];
    free(copy);
    profile->has_failed = true;
    return NULL;
}

void profile_set_text(struct profile *profile, struct profile_file *file, const char *text)
{
    free(file->text);
    file->text = strdup(text);
    file->is_sent = false;
    profile->has_failed |= !file->text;
}

struct instruction *profile_add(struct profile *profile, const struct description *description)
{
    const struct profile_file *file = profile_file(profile, description->file);
    struct instruction instruction = {
        .key = description->key,
        .address = description->address,
        .file = file ? (uint32_t)(file - profile->files.at) : 0,
        .line = description->line,
        .mix = description->mix,
        .phases = description->phases,
        .purpose = description->purpose,
        .text = strdup(description->text),
        .function = strdup(description->function ? description->function : ""),
    };
    if (file && instruction.text && instruction.function &&
        (profile->instructions.count < profile->index_size / 2 || grow_index(profile)) &&
        ARRAY_PUSH(profile->instructions, instruction)) {
        *profile_slot(profile, instruction.key) = profile->instructions.count;
        return &profile->instructions.at[profile->instructions.count - 1];
    }
    free(instruction.text);
    free(instruction.function);
    profile->has_failed = true;
    return NULL;
}

/* New masks wear down the rarest until they can take their place, so counts are never too high. */
void instruction_add_masks(struct instruction *instruction, struct branch_masks masks)
{
    struct branch_masks *rarest = instruction->divergences;
    for (struct branch_masks *known = instruction->divergences;
         known < instruction->divergences + MOST_DIVERGENCES; known++) {
        if (known->active == masks.active && known->taken == masks.taken) {
            known->count += masks.count;
            return;
        }
        rarest = known->count < rarest->count ? known : rarest;
    }
    if (rarest->count > masks.count)
        rarest->count -= masks.count;
    else
        *rarest = masks;
}

void instruction_offer(struct instruction *instruction, const struct warp_access *access,
                       struct cost cost)
{
    struct sample *worst = instruction->worst;
    if (cost.actual - cost.least <= (worst ? worst->cost.actual - worst->cost.least : 0))
        return;
    if (!worst && !(worst = instruction->worst = malloc(sizeof *worst)))
        return;
    memset(worst, 0, sizeof *worst);
    worst->cost = cost;
    worst->access.lanes = access->lanes;
    worst->access.bytes = access->bytes;
    worst->access.is_local = access->is_local;
    for (unsigned lane = 0; lane < MOST_LANES; lane++)
        if (access->lanes >> lane & 1)
            worst->access.addresses[lane] = access->addresses[lane];
    instruction->is_worst_sent = false;
}

struct stats *profile_copy_stats(const struct profile *profile)
{
    struct stats *copy = calloc(profile->instructions.count + 1, sizeof *copy);
    for (uint32_t i = 0; copy && i < profile->instructions.count; i++)
        copy[i] = profile->instructions.at[i].stats;
    return copy;
}

void profile_drop_timing(struct profile *profile)
{
    profile->usage = (struct usage){.untimed_launches = 1};
    bytes_clear(&profile->timeline.rows);
    EACH (instruction, profile->instructions) {
        memset(instruction->stats.cycles, 0, sizeof instruction->stats.cycles);
        memset(instruction->divergences, 0, sizeof instruction->divergences);
        instruction->is_worst_sent = true;
        for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
            instruction->stats.count[counter] *= !counter_needs_model(counter);
    }
}
