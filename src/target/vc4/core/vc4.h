/* The QPUs of a VideoCore IV, which run one job at a time. docs/videocore-4.md says what is known
 * of the chip and what is a guess. */
#pragma once

#include "target/target.h"
#include "target/vc4/isa/translate.h"
#include "target/vc4/isa/version.h"

/* The launch registers of a job. Its further ones are that many requests. */
enum { VC4_REQUESTS, VC4_FLAGS, VC4_MILLISECONDS /* that its host waits; 0 for no limit */ };

enum {
    VC4_NEEDS_INTERRUPT = 1, /* its host waits for one */
    /* The host has not cleared these since the last job. */
    VC4_KEEPS_LOOKUPS = 2,
    VC4_KEEPS_UNIFORMS = 4,
    VC4_KEEPS_CODE = 8,
    VC4_FOLLOWS_RESET = 16, /* it is the first since the QPUs were turned on */
};

/* Those for which no QPU is free wait in a queue of 16. */
enum { VC4_MOST_REQUESTS = VC4_MOST_QPUS + 16 };

struct vc4_request {
    uint32_t uniforms, code;
};

struct vc4_program {
    uint32_t address, length; /* in instructions, to the last that fixed branches reach */
    uint64_t digest;
    char name[20]; /* by its content */
};

/* The one at that address, as memory is now. False if memory runs out. */
bool vc4_identify(const struct gpu *gpu, uint32_t address, struct vc4_program *program);

/* A bit for each QPU that has interrupted the host in the last job. */
uint32_t vc4_interrupts(const struct gpu *gpu);

/* Appends the disassembly of so many instructions, whose lines reports count. */
void vc4_list(const struct gpu *gpu, uint32_t address, uint32_t length, struct bytes *out);
