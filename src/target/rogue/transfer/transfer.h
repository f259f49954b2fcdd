/* The render jobs by which Mesa copies, fills and clears. One covers its frame with a colour or
 * with a shader, and may then draw rectangles. The shaders run as kernels, unseen by tools. */
#pragma once

#include "target/rogue/core/kernel.h"
#include "target/rogue/transfer/primitives.h"

enum { TRANSFER_WORDS = 44 };

struct transfer_job {
    struct address_space *space;
    struct shader_store *shaders;
    uint32_t words[TRANSFER_WORDS]; /* the firmware's stream */
    /* What it has done. These start as zeros. */
    uint64_t bytes_stored;
    bool has_shaded;
};

/* What runs those shaders. A zeroed one is closed. */
struct renderer {
    struct generic generic;
    struct kernel_store kernels;
    enum primitive_format primitives;
};

void renderer_open(struct renderer *renderer, const struct gpu_setup *setup);
void renderer_close(struct renderer *renderer);

bool render(struct renderer *renderer, struct transfer_job *job, struct diag *diag);
