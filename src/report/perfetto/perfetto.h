/* The launches and transfers of a run in the Trace Event Format, which Perfetto opens.
 *
 * Its clock is the model's, on which each starts as the one before it ends. The host's own time is
 * left out, since it is that of this computer, and most of it goes to the simulation. */
#pragma once

#include "report/json.h"
#include "report/launch_log.h"

/* How every such file starts. */
#define PERFETTO_START "{\"otherData\": {\"producer\": \"heddle\""

/* It starts zeroed. */
struct perfetto {
    struct bytes events; /* each after a comma */
    uint64_t nanoseconds;
};

/* `launch` is an entry of a profile's `launches`. */
void perfetto_add_launch(struct perfetto *trace, const json_t *launch, uint32_t clock_mhz);
/* One that just ran, so that its time is not known. */
void perfetto_add_unchosen(struct perfetto *trace, const char *kernel);
void perfetto_add_transfer(struct perfetto *trace, const struct launch_record *record);

/* `gaps` are those of the report. */
void perfetto_write(const struct perfetto *trace, const json_t *gaps, struct bytes *out);
