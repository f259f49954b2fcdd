#include "target/rogue/core/pds.h"

#include <inttypes.h>

enum { OP_ADD64 = 8, OP_ADD32, OP_BRANCH = 12, OP_SPECIAL, OP_OUT = 15 };
enum { SPECIAL_WAIT = 2, SPECIAL_IMMEDIATE, SPECIAL_HALT = 6, SPECIAL_NOP = 15 };
enum { OUT_COPY, OUT_WORDS, OUT_TASK, OUT_FENCE = 5 };
enum { PREDICATE_IF1 = 2, PREDICATE_KEEP = 8 };
enum { CONSTANTS = 128, FIRST_PERSISTENT = 192, MOST_STEPS = 1 << 14 };

struct sequencer {
    struct pds_run *run;
    const struct address_space *space;
    uint32_t pc, steps, constants[CONSTANTS], persistent[PDS_TEMPS];
    bool has_ended;
    struct diag *diag;
};

static uint32_t *word_at(struct sequencer *pds, uint32_t number)
{
    return number < CONSTANTS          ? &pds->constants[number]
           : number < FIRST_PERSISTENT ? &pds->run->temps[number % PDS_TEMPS]
                                       : &pds->persistent[number % PDS_TEMPS];
}

static uint64_t pair_at(struct sequencer *pds, uint32_t number)
{
    return *word_at(pds, 2 * number) | (uint64_t)*word_at(pds, 2 * number + 1) << 32;
}

/* A result names only temps, and then persistent ones. */
static uint32_t *result_at(struct sequencer *pds, uint32_t number)
{
    return word_at(pds, number < PDS_TEMPS ? CONSTANTS + number : FIRST_PERSISTENT + number);
}

static void add(struct sequencer *pds, uint32_t word, bool is_wide)
{
    uint64_t a = is_wide ? pair_at(pds, bit_field(word, 12, 7))
                         : *word_at(pds, bit_field(word, 14, 8)),
             b = is_wide ? pair_at(pds, bit_field(word, 5, 7))
                         : *word_at(pds, bit_field(word, 6, 8)),
             sum = bit_field(word, 24, 1) ? a - b : a + b;
    uint32_t result = is_wide ? 2 * bit_field(word, 0, 5) : bit_field(word, 0, 6);
    for (unsigned half = 0; half <= is_wide; half++)
        *result_at(pds, result + half) = (uint32_t)(sum >> 32 * half);
}

static bool put(struct sequencer *pds, uint32_t control, uint32_t index, uint32_t value)
{
    return pds->run->write(pds->run->context, bit_field(control, 28, 1),
                           bit_field(control, 13, 13) + index, value, pds->diag);
}

static bool copy(struct sequencer *pds, uint64_t address, uint32_t control)
{
    for (uint32_t i = 0, value; i < bit_field(control, 0, 12); i++, pds->steps++) {
        if (!address_space_read(pds->space, address + sizeof value * i, &value, sizeof value))
            return FAIL(pds->diag,
                        "a PDS program copies from 0x%010" PRIx64 ", which is not mapped",
                        address + sizeof value * i);
        if (!put(pds, control, i, value))
            return false;
    }
    return true;
}

static bool output(struct sequencer *pds, uint32_t word)
{
    enum { LOWER, UPPER, BOTH };
    uint64_t data = pair_at(pds, bit_field(word, 8, 7));
    uint32_t control = *word_at(pds, bit_field(word, 16, 8)), halves = bit_field(control, 0, 2);
    pds->has_ended = bit_field(word, 26, 1);
    switch (bit_field(word, 0, 3)) {
    case OUT_COPY: return copy(pds, data & low_bits(40), control);
    case OUT_WORDS:
        return halves > BOTH ||
               (put(pds, control, 0, (uint32_t)(halves == UPPER ? data >> 32 : data)) &&
                (halves != BOTH || put(pds, control, 1, (uint32_t)(data >> 32))));
    case OUT_TASK:
        pds->run->starts_task = true;
        pds->run->task_code = (uint32_t)data & ~3U;
        pds->run->task_temps = 4 * bit_field(data, 35, 6);
        return true;
    default: return bit_field(word, 0, 3) == OUT_FENCE;
    }
}

/* Only programs for graphics change the predicate, so it is always true. */
static bool step(struct sequencer *pds, uint32_t word)
{
    uint32_t special = bit_field(word, 23, 4);
    switch (word >> 28) {
    case OP_ADD64:
    case OP_ADD32: add(pds, word, word >> 28 == OP_ADD64); return true;
    case OP_OUT: return output(pds, word);
    case OP_BRANCH:
        if ((bit_field(word, 24, 4) != PREDICATE_IF1 || pds->run->is_for_group) !=
            bit_field(word, 23, 1))
            pds->pc += 4 * ((uint32_t)sign_extend(word, 19) - 1);
        return bit_field(word, 19, 4) == PREDICATE_KEEP;
    case OP_SPECIAL:
        if (special == SPECIAL_IMMEDIATE)
            pds->run->temps[bit_field(word, 18, 5)] = bit_field(word, 2, 16);
        pds->has_ended = special == SPECIAL_HALT;
        return pds->has_ended || special == SPECIAL_WAIT || special == SPECIAL_IMMEDIATE ||
               special == SPECIAL_NOP;
    default: return false;
    }
}

bool pds_execute(struct pds_run *run, const struct address_space *space, struct pds_program program,
                 struct diag *diag)
{
    struct sequencer pds = {run, space, program.code, .diag = diag};
    struct reach data = address_space_reach(space, PDS_HEAP + program.data);
    if (!data.size)
        return FAIL(diag, "a PDS program has its data at 0x%08x, which is not mapped",
                    program.data);
    memcpy(pds.constants, data.bytes, MIN(data.size, sizeof pds.constants));
    for (uint32_t word; !pds.has_ended; pds.steps++) {
        if (pds.steps >= MOST_STEPS ||
            !address_space_read(space, PDS_HEAP + pds.pc, &word, sizeof word))
            return FAIL(diag, "the PDS program at 0x%08x does not end", program.code);
        diag->message[0] = '\0';
        pds.pc += sizeof word;
        if (!step(&pds, word))
            return !diag->message[0] &&
                   FAIL(diag, "in the PDS program at 0x%08x, 0x%08x is no instruction for compute",
                        program.code, word);
    }
    return true;
}
