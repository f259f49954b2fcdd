/* The options of `heddle run`, `check`, `profile`, `debug` and `dis`. */
#pragma once

#include "api/replay/replay.h"
#include "cli/report_file.h"
#include "device/settings.h"
#include "target/target.h"

/* The reports come first, each at the number of its format. */
enum option_file {
    JSON_FILE = JSON_REPORT,
    HTML_FILE = HTML_REPORT,
    SARIF_FILE = SARIF_REPORT,
    PERFETTO_FILE = PERFETTO_REPORT,
    SUPPRESSIONS_FILE,
    FILE_COUNT
};

struct options {
    struct settings settings;
    const char *files[FILE_COUNT]; /* each may be NULL */
    const char *build_options;     /* for a .sim file or a capture; may be NULL */
    const char *source;            /* for a capture; likewise */
    bool debugs;
    const char *commands, *gdb; /* for that; each may be NULL */
    bool quiet, allows_no_launch;
    /* The names of options that were given: one that only `check` has, one that only `profile` has,
     * and one that chooses. */
    const char *checking_option, *profiling_option, *choosing_option;
    bool has_kernel, has_plugin;
    char **command; /* ends in NULL; or else */
    const char *path;
    /* The file is one of these two, unless it is a .sim. */
    struct executable *executable;
    struct capture *capture;
};

/* Options win over the environment, and those other than --set are written to it. */
bool options_parse(struct options *options, char **argv, struct diag *diag);
/* After a success. */
void options_free(struct options *options);

/* For those with a capture. */
static inline struct replay_request options_replay(const struct options *options)
{
    return (struct replay_request){options->capture, options->path, options->source,
                                   options->build_options, options->quiet};
}
