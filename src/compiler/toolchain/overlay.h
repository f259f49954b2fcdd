/* Has clang find headers that are not on the disk, through its virtual file system. */
#pragma once

#include "compiler/toolchain/clang.h"

struct overlay {
    struct reader headers; /* a path and a text for each */
    /* Then files on the disk come first. If not, clang sees only these and its own. */
    bool prefers_disk;
};

/* In place of clang_run. */
enum build_status overlay_run(struct clang_job *job, const struct overlay *overlay);
