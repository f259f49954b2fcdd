/* OpenCL C's printf. */
#pragma once

#include "engine/warp.h"

#include <stdatomic.h>

/* Adds a line or the text of one printf to a digest that does not depend on their order. */
void note_printed(_Atomic uint64_t *sum, const void *text, size_t size);

struct printed {
    uint64_t group;
    size_t start, size;
};

/* Output waits here and goes out in the order of the groups, so that it does not depend on the
 * threads. It starts with the first two. */
struct printer {
    pthread_mutex_t lock;
    _Atomic uint64_t *sum; /* for note_printed */
    struct bytes text;
    ARRAY(struct printed) pieces;
};

/* When this much is waiting, it goes out early. */
enum { PRINTF_BUFFER_SIZE = 1 << 20 };

/* Carries out HELPER_PRINTF. False after a fault on a string. */
bool printer_call(struct printer *printer, const struct lir_call *call,
                  struct timeslice *timeslice);

/* Writes what is waiting to stdout, and frees it. */
void printer_flush(struct printer *printer);

/* Prints and clears the records that Vortex code has left, as module/vortex_launch.h describes. */
void print_records(const struct page *pages, void *buffer, size_t size, _Atomic uint64_t *sum);
