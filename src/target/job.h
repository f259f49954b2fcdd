/* What a GPU is asked to run. It is plain data, and so is all that it points to, which must last
 * until the job has ended. */
#pragma once

#include "compiler/toolchain/sources.h"
#include "tools/tool.h"

enum { JOB_REGISTERS = 7 };

/* What a host lets kernels do with a range. */
struct permit {
    struct region range;
    uint32_t permissions;
};

struct job {
    const char *name;     /* for reports; NULL has the target name it by its code */
    struct source source; /* to quote; files are found without it */

    /* It is an OpenCL kernel, */
    const struct dispatch *dispatch;

    /* or an executable that has yet to be put in memory, with what the target makes of these, */
    struct executable *executable;
    const void *arguments;
    uint32_t argument_size, flags;
    uint32_t global_size[3], group_size[3];

    /* or code that a driver has put there, and starts by writing the chip's launch registers. */
    uint32_t registers[JOB_REGISTERS];
    const uint32_t *more_registers; /* where a chip has more; needed only while it starts */
    const struct symbols *symbols;  /* of that code; may be NULL */

    struct allocations allocations; /* if it has a host; needed only while it starts */
    /* Where those are whole pages: the buffers that the program has asked its API for, if known. */
    struct allocations buffers;
    bool has_all_buffers;
    /* Only for a capture, and only while it starts. A later one overrules an earlier one. */
    const struct permit *permits;
    uint32_t permit_count;
    bool has_no_host; /* since it is a replay */
    bool is_compiled; /* by the host's driver, and not written by hand */
};
