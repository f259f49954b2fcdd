/* The VideoCore IV's side of target/loader.h and target/capturer.h. */
#pragma once

#include "target/vc4/core/state.h"

extern const struct loader vc4_loader;
extern const struct capturer vc4_capturer;

/* For a job with an executable: puts its code and its arguments in memory, and gives the request
 * that each of its QPUs gets. Returns their number, or 0 if there is no room. */
uint32_t vc4_install(struct vc4 *vc4, struct vc4_request *request);
