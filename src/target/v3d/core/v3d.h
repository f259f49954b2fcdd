/* The compute side of a V3D: QPUs that run one job at a time, without timing.
 * docs/videocore.md says what is known of the chip and what is a guess. */
#pragma once

#include "target/target.h"
#include "target/v3d/isa/identity.h"

struct v3d;

static inline struct v3d *v3d_of(struct gpu *gpu)
{
    return (struct v3d *)gpu;
}

/* The launch registers of a job are the `config` of the ioctl SUBMIT_CSD. */

/* False if an axis has 0 work-groups, which the chip takes for 65,536. */
bool v3d_has_groups(const uint32_t config[JOB_REGISTERS]);

/* For a job in which each work-group is a supergroup. */
void v3d_set_groups(const struct v3d_version *version, uint32_t config[JOB_REGISTERS],
                    const uint32_t counts[3], uint32_t group_size);

struct v3d_program {
    uint32_t address;
    struct qpu_identity identity;
    char name[20]; /* by its content */
};

/* What a job would run, as memory is now. Safe while another runs. False if memory runs out. */
bool v3d_identify(const struct v3d *v3d, const uint32_t config[JOB_REGISTERS],
                  struct v3d_program *program);

/* Appends the disassembly of a program, whose lines reports count. */
void v3d_list(const struct v3d *v3d, uint32_t address, uint32_t length, struct bytes *out);

/* The nanoseconds that the chip would need at least to get as far with the job. */
uint64_t v3d_least_time(const struct v3d *v3d);

/* check/ and timing/ */
extern const struct tool v3d_checker, v3d_profiler;
