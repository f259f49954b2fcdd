/* Writes a launch to a file: before it starts, so that a crash leaves it whole, and again with its
 * results. A failure goes to the journal, and the launch runs all the same. */
#pragma once

#include "device/settings.h"
#include "target/capturer.h"

/* The run_counter that numbers the files. */
#define CAPTURE_COUNTER "captures"

/* A zeroed one is idle. */
struct capturing {
    struct capture_writer writer;
    struct path path;
    region_list outputs;
    bool is_busy;
    bool has_host_written; /* for an API to set during the launch */
};

/* The GPU has its job. */
void capturing_begin(struct capturing *capturing, const struct settings *settings, struct gpu *gpu);
/* Both leave it idle, and do nothing if it is. */
void capturing_end(struct capturing *capturing, const struct settings *settings, struct gpu *gpu,
                   bool is_completed);
void capturing_abandon(struct capturing *capturing);
