/* A packet is the id, the launch's own figures, and then items that each start with a tag. */
#include "tools/profile/profile_packet.h"

#include "base/digest.h"

enum tag { TAG_KERNEL, TAG_TEXT, TAG_DESCRIPTION, TAG_STATS, TAG_MASKS, TAG_WORST, TAG_TIMELINE };
enum { STATS_WORDS = sizeof(struct stats) / sizeof(uint64_t), LONGEST_NUMBER = 10 };

/* Seven bits to a byte, lowest first. */
static uint8_t *encode(uint8_t *at, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *at++ = (uint8_t)(number | 0x80);
    *at++ = (uint8_t)number;
    return at;
}

static void put_number(struct bytes *out, uint64_t number)
{
    uint8_t room[LONGEST_NUMBER];
    bytes_append(out, room, (size_t)(encode(room, number) - room));
}

static uint64_t take_number(struct reader *in)
{
    uint64_t number = 0;
    for (unsigned shift = 0; in->left && shift < 64; shift += 7) {
        uint8_t byte = (uint8_t)*in->at++;
        in->left--;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    in->failed = true;
    return 0;
}

/* Only for structs of which any bytes are a value. */
static void take_plain(struct reader *in, void *to, size_t size)
{
    const void *from = reader_take(in, size);
    if (in->failed)
        memset(to, 0, size);
    else
        memcpy(to, from, size);
}

/* Most words are 0, so a bit for each says whether it follows. */
static void put_stats(struct bytes *out, const struct stats *stats)
{
    uint64_t words[STATS_WORDS], present = 0;
    uint8_t room[STATS_WORDS * LONGEST_NUMBER], *end = room;
    memcpy(words, stats, sizeof words);
    for (unsigned i = 0; i < STATS_WORDS; i++)
        if (words[i]) {
            present |= UINT64_C(1) << i;
            end = encode(end, words[i]);
        }
    put_number(out, present);
    bytes_append(out, room, (size_t)(end - room));
}

static void take_stats(struct reader *in, struct stats *stats)
{
    uint64_t words[STATS_WORDS], present = take_number(in);
    for (unsigned i = 0; i < STATS_WORDS; i++)
        words[i] = present >> i & 1 ? take_number(in) : 0;
    memcpy(stats, words, sizeof words);
}

static void put_machine(struct bytes *out, const struct machine *machine)
{
    struct bytes text = {0};
    machine_print(machine, &text);
    bytes_put_text(out, bytes_text(&text));
    out->failed |= text.failed;
    bytes_free(&text);
}

static bool take_machine(struct reader *in, struct machine *machine)
{
    struct diag diag;
    return machine_parse(machine, "", reader_text(in), &diag) && machine_check(machine, &diag);
}

static void put_residency(struct bytes *out, const struct residency *residency)
{
    put_number(out, residency->groups);
    put_number(out, residency->demand.registers);
    put_number(out, residency->demand.group_size);
    put_number(out, residency->demand.local_bytes);
    put_number(out, residency->demand.has_barrier);
    put_number(out, residency->group_width);
}

static void take_residency(struct reader *in, struct residency *residency)
{
    residency->groups = take_number(in);
    residency->demand.registers = (uint32_t)take_number(in);
    residency->demand.group_size = (uint32_t)take_number(in);
    residency->demand.local_bytes = (uint32_t)take_number(in);
    residency->demand.has_barrier = take_number(in);
    residency->group_width = (uint32_t)take_number(in);
}

static void put_sample(struct bytes *out, const struct sample *sample)
{
    put_number(out, sample->cost.actual);
    put_number(out, sample->cost.least);
    put_number(out, sample->access.lanes);
    put_number(out, sample->access.bytes);
    put_number(out, sample->access.is_local);
    bytes_append(out, sample->access.addresses, sizeof sample->access.addresses);
}

static void take_sample(struct reader *in, struct sample *sample)
{
    sample->cost.actual = (uint32_t)take_number(in);
    sample->cost.least = (uint32_t)take_number(in);
    sample->access.lanes = take_number(in);
    sample->access.bytes = (uint32_t)take_number(in);
    sample->access.is_local = take_number(in);
    take_plain(in, sample->access.addresses, sizeof sample->access.addresses);
}

static void pack_heading(const struct profile *profile, struct bytes *out)
{
    put_number(out, TAG_KERNEL);
    bytes_put_text(out, profile->name);
    bytes_put_text(out, profile->isa->name);
    put_machine(out, &profile->machine);
}

static void pack_news(struct profile *profile, struct bytes *out)
{
    EACH (file, profile->files)
        if (file->text && !file->is_sent) {
            put_number(out, TAG_TEXT);
            bytes_put_text(out, file->name);
            bytes_put_text(out, file->text);
            file->is_sent = true;
        }
    EACH (instruction, profile->instructions)
        if (!instruction->is_sent) {
            const uint64_t numbers[] = {TAG_DESCRIPTION,   instruction->key, instruction->address,
                                        instruction->line, instruction->mix, instruction->phases};
            for (size_t i = 0; i < COUNT_OF(numbers); i++)
                put_number(out, numbers[i]);
            bytes_append(out, &instruction->purpose, sizeof instruction->purpose);
            bytes_put_text(out, profile->files.at[instruction->file].name);
            bytes_put_text(out, instruction->text);
            bytes_put_text(out, instruction->function);
            instruction->is_sent = true;
        }
}

static void start_item(struct bytes *out, enum tag tag, const struct instruction *instruction)
{
    put_number(out, tag);
    put_number(out, instruction->key);
}

static void pack_instruction(struct instruction *instruction, struct bytes *out)
{
    start_item(out, TAG_STATS, instruction);
    put_stats(out, &instruction->stats);
    instruction->stats = (struct stats){0};
    for (struct branch_masks *masks = instruction->divergences;
         masks < instruction->divergences + MOST_DIVERGENCES; masks++)
        if (masks->count) {
            start_item(out, TAG_MASKS, instruction);
            bytes_append(out, masks, sizeof *masks);
            *masks = (struct branch_masks){0};
        }
    if (instruction->worst && !instruction->is_worst_sent) {
        start_item(out, TAG_WORST, instruction);
        put_sample(out, instruction->worst);
        instruction->is_worst_sent = true;
    }
}

void packet_pack(struct profile *profile, struct bytes *out)
{
    struct bytes news = {0};
    if (!profile->id)
        pack_heading(profile, &news);
    size_t heading = news.size;
    pack_news(profile, &news);
    if (!profile->id)
        profile->id =
            (digest_of(news.data, profile->content ? heading : news.size).low ^ profile->content) |
            1;
    put_number(out, profile->id);
    bytes_append(out, &profile->usage, sizeof profile->usage);
    put_residency(out, &profile->residency);
    bytes_append(out, bytes_text(&news), news.size);
    out->failed |= news.failed || profile->has_failed || profile->timeline.rows.failed;
    bytes_free(&news);

    EACH (instruction, profile->instructions)
        if (!stats_is_empty(&instruction->stats))
            pack_instruction(instruction, out);
    if (profile->timeline.rows.size) {
        put_number(out, TAG_TIMELINE);
        put_number(out, profile->timeline.cycles_per_step);
        bytes_put_text(out, profile->timeline.rows.data);
        bytes_clear(&profile->timeline.rows);
    }
}

uint64_t packet_id(struct reader packet)
{
    return take_number(&packet);
}

/* Another process may have told all this before. */
static bool unpack_kernel(struct reader *in, struct profile *profile)
{
    const char *name = reader_text(in);
    const struct isa *isa = isa_named(reader_text(in));
    struct machine machine;
    return take_machine(in, &machine) && !in->failed && isa &&
           (profile->index || profile_open(profile, name, isa, &machine));
}

static bool unpack_text(struct reader *in, struct profile *profile)
{
    struct profile_file *file = profile_file(profile, reader_text(in));
    const char *text = reader_text(in);
    if (file && (!file->text || strlen(text) > strlen(file->text)))
        profile_set_text(profile, file, text);
    return file != NULL;
}

static bool unpack_description(struct reader *in, struct profile *profile)
{
    struct description description;
    description.key = take_number(in);
    description.address = (uint32_t)take_number(in);
    description.line = (uint32_t)take_number(in);
    description.mix = take_number(in) % MIX_COUNT;
    description.phases = (uint8_t)take_number(in);
    take_plain(in, &description.purpose, sizeof description.purpose);
    description.file = reader_text(in);
    description.text = reader_text(in);
    description.function = reader_text(in);
    return profile_find(profile, description.key) || profile_add(profile, &description);
}

static bool unpack_figures(struct reader *in, enum tag tag, struct profile *profile,
                           struct unpacked_launch *launch)
{
    struct instruction *instruction = profile_find(profile, take_number(in));
    if (!instruction)
        return false;
    if (tag == TAG_MASKS) {
        struct branch_masks masks;
        take_plain(in, &masks, sizeof masks);
        instruction_add_masks(instruction, masks);
    } else if (tag == TAG_WORST) {
        struct sample sample;
        take_sample(in, &sample);
        instruction_offer(instruction, &sample.access, sample.cost);
    } else {
        struct stats_entry entry = {(uint32_t)(instruction - profile->instructions.at)};
        take_stats(in, &entry.stats);
        stats_add(&instruction->stats, &entry.stats);
        return ARRAY_PUSH(launch->entries, entry);
    }
    return true;
}

static bool unpack_item(struct reader *in, struct profile *profile, struct unpacked_launch *launch)
{
    uint64_t tag = take_number(in);
    if (tag != TAG_KERNEL && !profile->index)
        return false;
    switch (tag) {
    case TAG_KERNEL: return unpack_kernel(in, profile);
    case TAG_TEXT: return unpack_text(in, profile);
    case TAG_DESCRIPTION: return unpack_description(in, profile);
    case TAG_STATS:
    case TAG_MASKS:
    case TAG_WORST: return unpack_figures(in, (enum tag)tag, profile, launch);
    case TAG_TIMELINE:
        launch->timeline.cycles_per_step = take_number(in);
        bytes_append_text(&launch->timeline.rows, reader_text(in));
        return true;
    default: return false;
    }
}

bool packet_unpack(struct reader packet, struct profile *profile, struct unpacked_launch *launch)
{
    uint64_t id = take_number(&packet);
    take_plain(&packet, &launch->usage, sizeof launch->usage);
    take_residency(&packet, &launch->residency);
    launch->entries.count = 0;
    launch->timeline.cycles = launch->usage.cycles;
    bytes_clear(&launch->timeline.rows);
    while (packet.left && !packet.failed)
        packet.failed |= !unpack_item(&packet, profile, launch);
    profile->id = profile->index ? id : 0;
    return !packet.failed && profile->index && !profile->has_failed;
}
