/* Runs a captured launch, with no host program. */
#pragma once

#include "api/exit_status.h"
#include "capture/capture.h"
#include "device/settings.h"

struct replay_request {
    const struct capture *capture;
    const char *path; /* its file's, for messages */
    /* For an OpenCL kernel: another source file, and more options. Either may be NULL. */
    const char *source, *build_options;
    bool is_quiet;   /* about outputs that match */
    bool only_lists; /* prints its code, and runs nothing */
};

/* Returns an exit status. */
int replay_capture(const struct replay_request *request, const struct settings *settings);
