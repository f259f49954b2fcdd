/* What the parts of a replay offer one another. */
#pragma once

#include "api/replay/replay.h"
#include "api/sim/element.h"
#include "target/capturer.h"

/* kernel.c and machine_code.c: as replay_capture. */
int replay_kernel(const struct replay_request *request, const struct settings *settings);
int replay_machine_code(const struct replay_request *request, const struct settings *settings);

/* Prints the message after the file's name, and returns EXIT_USAGE. */
int replay_refuse(const struct replay_request *request, const struct diag *diag);

/* Under `check`, a warning of what that cannot know. */
void replay_warn(const struct settings *settings, const char *caveat);

/* For --save-sources: a name and a text for each. */
void replay_save_files(const struct settings *settings, struct reader files);

/* outputs.c */

/* One of the capture's outputs, in the replay. */
struct output {
    uint32_t address;
    const char *argument;            /* that leads to it; may be NULL */
    const struct element_type *type; /* may be NULL */
    bool is_read;                    /* the launch may read it */
    bool may_be_hosts; /* what the launch does not write, the host may have changed unseen */

    struct digest before;
    uint64_t assumed, different; /* bytes */
    uint32_t first;              /* the offset of the first element that differs */
    uint8_t expected[8];         /* what the capture has there */
};

/* As many as the capture has, each at its old address. NULL if memory runs out. */
struct output *outputs_create(const struct capture *capture);

/* Before the launch. Warns of what the capture cannot know. */
bool outputs_begin(struct output *outputs, const struct replay_request *request,
                   const struct settings *settings, struct gpu *gpu, struct diag *diag);

/* After a launch that has run to its end: says whether they match. Returns an exit status. */
int outputs_judge(struct output *outputs, const struct replay_request *request, struct gpu *gpu);
