/* The launches of all the processes of a run, in order: a file that they all map and append to. So
 * recording a launch takes no system call, and a crash loses none. One that the disk has no room
 * for is noted as a loss; see run_lock.h. */
#pragma once

#include "base/file.h"

#include <stdatomic.h>

/* Only a launch that has ended has more in its record than `kernel`. One that the user has not
 * chosen is passed over, and neither begins nor ends. */
enum launch_stage {
    LAUNCH_ENDED,
    LAUNCH_BEGUN,
    LAUNCH_QUEUED,
    LAUNCH_CANCELLED,
    LAUNCH_PASSED_OVER,
    LAUNCH_IS_TRANSFER /* `kernel` names its call, and the packet is a transfer_record */
};

/* The first two are to and from the device, and a copy stays within it. */
enum transfer_kind {
    TRANSFER_WRITE,
    TRANSFER_READ,
    TRANSFER_COPY,
    TRANSFER_FILL,
    TRANSFER_MAP,
    TRANSFER_UNMAP
};

struct transfer_record {
    uint64_t bytes, kind;
    uint32_t bytes_per_cycle, clock_mhz; /* of the machine */
};

struct launch_record {
    const char *kernel, *machine;
    uint32_t lanes;
    uint32_t global_size[3], group_size[3]; /* zeros for a Vortex executable */
    uint64_t warp_instructions, lane_instructions;
    bool completed;
    enum launch_stage stage;
    uint64_t atomic_operations;
    const char *plugin_counts; /* lines of a name, a blank and a number; may be NULL */
    struct reader packet;      /* its profile, if it has one */
    uint64_t cycles;           /* as in that; for the launcher, and not logged */
};

/* One writer's or the reader's view of it, for one thread at a time. It starts zeroed. */
struct launch_log {
    _Atomic uint64_t *length; /* of all that writers have claimed */
    uint8_t *window;
    uint64_t window_start, window_size;
    uint64_t read_length, final_length;
    bool has_failed; /* for its user */
};

/* These two are false, with errno, if the file or the disk fails. */
bool launch_log_create(struct launch_log *log, const char *folder);
bool launch_log_append(struct launch_log *log, const char *folder,
                       const struct launch_record *record);

/* False if there is no more for now. Once the writers have ended, this skips what they have left
 * unfinished. What the record points to lasts until the next call. */
bool launch_log_read(struct launch_log *log, const char *folder, bool have_writers_ended,
                     struct launch_record *record);

void launch_log_close(struct launch_log *log);
