/* The V3D's side of target/loader.h. */
#pragma once

#include "target/v3d/core/state.h"

extern const struct loader v3d_loader;
extern const struct capturer v3d_capturer;

/* For a job with an executable: puts its code and its arguments in memory, and fills in its launch
 * registers and its source. False if there is no room. */
bool v3d_install(struct v3d *v3d);
