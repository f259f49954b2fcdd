/* The connection to GDB, and the framing of its packets. */
#pragma once

#include "base/bytes.h"
#include "base/diag.h"

struct gdb {
    int port, in, out; /* descriptors, or -1 */
    bool needs_no_acks;
    char waiting[4096];
    size_t first, end; /* of what has been read there and not yet taken */
    struct bytes packet;
};

/* `where` is "-" for the standard streams, or a port of the loopback address. It must be closed
 * either way. */
bool gdb_open(struct gdb *gdb, const char *where, struct diag *diag);
void gdb_close(struct gdb *gdb);

/* The first call waits for GDB to connect. The packet lasts until the next; NULL once GDB has gone,
 * or if a signal asks us to end. */
const char *gdb_read(struct gdb *gdb);
void gdb_send(struct gdb *gdb, const char *packet);

/* While the program runs: what to wait on, or -1, and what has come there. */
int gdb_descriptor(const struct gdb *gdb);
enum gdb_news { GDB_IS_QUIET, GDB_INTERRUPTS, GDB_HAS_GONE };
enum gdb_news gdb_take_news(struct gdb *gdb);
