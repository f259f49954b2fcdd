/* OpenCL kernels that were compiled to Vortex code. These are as the hooks of struct target. */
#pragma once

#include "target/kernel.h"
#include "target/vortex/core/state.h"

/* Keeps buffers away from the code and from the top of memory, where a core has its own. */
bool kernels_reserve(struct vortex *vortex);

bool kernels_load(struct gpu *gpu, struct program *program, struct diag *diag);
void kernels_unload(struct gpu *gpu, struct program *program);

/* Around a launch. The first leaves its block at VORTEX_ARGUMENTS. */
bool kernels_start(struct vortex *vortex);
void kernels_finish(struct vortex *vortex);

/* capture.c */
extern const struct capturer vortex_capturer;
