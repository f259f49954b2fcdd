/* The profile of a program whose instructions are words of 64 bits, and whose source is its
 * disassembly. It is the same one wherever the program is loaded, with the addresses at which that
 * was first seen. */
#pragma once

#include "base/table.h"
#include "tools/timing/adapter.h"

struct first_load {
    uint64_t key; /* the program's digest */
    uint32_t address;
};

/* It starts with its two functions, and zeros. */
struct listed_code {
    bool (*fetch)(const struct gpu *gpu, uint32_t pc, uint64_t *word);
    void (*list)(const struct gpu *gpu, uint32_t address, uint32_t length, struct bytes *out);
    const struct gpu *gpu;
    struct machine_code *code; /* of its job */
    uint32_t first_address;
    TABLE(struct first_load) first_loads;
};

/* For a job that has started. False if memory runs out. */
bool listed_code_begin(struct listed_code *listed, struct profiler *profiler, const char *name,
                       uint64_t digest);

static inline uint64_t listed_code_key(const struct listed_code *listed, uint32_t pc, uint64_t word)
{
    uint64_t offset = pc - listed->gpu->code_address;
    return offset << 32 | (word * UINT64_C(0x9e3779b97f4a7c15) + (word << 32)) >> 32;
}

/* As machine_code_add. */
const struct timed_op *listed_code_add(struct listed_code *listed, uint32_t pc, uint64_t word,
                                       enum mix mix, struct timed_op op);

/* Gives the profile its source: so many instructions, or as far as any has run. */
void listed_code_list(struct listed_code *listed, uint32_t length);
