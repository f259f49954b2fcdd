#include "tools/timing/listed_code.h"

enum { WORD_SIZE = sizeof(uint64_t), MOST_LINES = 1 << 17 };

static uint64_t key_at(void *context, uint32_t address)
{
    const struct listed_code *listed = context;
    uint32_t pc = address - listed->first_address + listed->gpu->code_address;
    uint64_t word;
    return listed->fetch(listed->gpu, pc, &word) ? listed_code_key(listed, pc, word) : 0;
}

bool listed_code_begin(struct listed_code *listed, struct profiler *profiler, const char *name,
                       uint64_t digest)
{
    struct first_load load = {digest, profiler->gpu->code_address};
    const struct first_load *first = TABLE_FIND(listed->first_loads, &load.key);
    listed->gpu = profiler->gpu;
    listed->first_address = first ? first->address : load.address;
    listed->code = first || TABLE_ADD(listed->first_loads, load)
                       ? profiler_program(profiler, name, digest, key_at, listed)
                       : NULL;
    if (listed->code)
        listed->code->profile.content = digest;
    return listed->code;
}

const struct timed_op *listed_code_add(struct listed_code *listed, uint32_t pc, uint64_t word,
                                       enum mix mix, struct timed_op op)
{
    uint32_t offset = pc - listed->gpu->code_address, line = offset / WORD_SIZE + 1;
    struct bytes text = {0};
    listed->list(listed->gpu, pc, 1, &text);
    if (text.size)
        text.data[--text.size] = '\0';
    struct description description = {
        listed_code_key(listed, pc, word), listed->first_address + offset,
        line <= MOST_LINES ? line : 0,     mix,
        listed->code->profile.name,        bytes_text(&text)};
    const struct timed_op *added = machine_code_add(listed->code, &description, op);
    bytes_free(&text);
    return added;
}

void listed_code_list(struct listed_code *listed, uint32_t length)
{
    struct profile *profile = &listed->code->profile;
    uint32_t lines = MIN(length, (uint32_t)MOST_LINES);
    EACH (instruction, profile->instructions)
        lines = MAX(lines, instruction->line);
    struct bytes text = {0};
    if (lines > listed->code->listed_lines && profile->files.count)
        listed->list(listed->gpu, listed->gpu->code_address, lines, &text);
    if (text.size) {
        profile_set_text(profile, profile->files.at, text.data);
        listed->code->listed_lines = lines;
    }
    bytes_free(&text);
}
