/* The versions of V3D. All that tells one from another is a field here. */
#pragma once

#include "machine/isa.h"

#define DEFAULT_VIDEOCORE "videocore6"

/* How an instruction names its operands: by selectors among the accumulators and two read ports, or
 * by an rf number for each. */
enum qpu_encoding { BY_SELECTORS, BY_NUMBERS, ENCODING_COUNT };

/* The registers that GET_PARAM gives, in its order. */
enum { IDENTITY_REGISTERS = 7 };

struct v3d_version {
    struct isa isa;
    const char *title;
    uint32_t identity[IDENTITY_REGISTERS]; /* but for the number of QPUs */

    enum qpu_encoding encoding;
    /* Without them, r5's part goes to rf0, and the SFU and rotations are ops of the add unit. */
    bool has_accumulators;

    bool wraps_vectors; /* of the TMU's general accesses, within their 16 bytes */

    uint8_t group_register;   /* in which a thread finds the x and y of its work-group */
    uint8_t batch_count_bias; /* what a job's count of batches lacks */

    /* A render list states the size of its tiles, and has a packet for each render target. */
    bool states_tile_size;
    bool has_tfu_output_register;
    /* A texture's state can swap and reverse its channels, and a sampler's border is in floats. */
    bool orders_channels;
};

enum { V3D_VERSIONS = 2 };
extern const struct v3d_version v3d_versions[V3D_VERSIONS];

/* NULL for another target's. */
const struct v3d_version *v3d_version_of(const struct isa *isa);

void v3d_identity(const struct v3d_version *version, uint32_t qpus,
                  uint32_t registers[IDENTITY_REGISTERS]);
