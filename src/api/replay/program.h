/* The program of a captured OpenCL launch. */
#pragma once

#include "api/replay/replay.h"
#include "compiler/toolchain/recipe.h"

/* With the request's edits, and the files for its sources to quote. Free the recipe either way. */
bool replay_read_program(struct recipe *recipe, const struct replay_request *request,
                         struct diag *diag);
