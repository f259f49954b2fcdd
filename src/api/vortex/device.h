/* What a Vortex device handle stands for, in every version of the host library.
 *
 * Functions that return int give 0 or, after a message on stderr, -1. All are safe from several
 * threads. */
#pragma once

#include "api/vortex/launch_thread.h"
#include "target/vortex/core/events.h"
#include "target/vortex/core/vortex.h"
#include "target/vortex/loader/symbols.h"
#include "tools/check/written.h"

#include <stdio.h>

/* A range of addresses to allocate from. */
struct heap {
    uint64_t start, end, used;
    uint32_t gap; /* around each block that may move, for `heddle check` to see overruns in */
    ARRAY(struct region) blocks; /* in address order */
};

static inline struct allocations heap_allocations(const struct heap *heap)
{
    return (struct allocations){heap->blocks.at, heap->blocks.count, heap->end};
}

/* What was last uploaded to an address. */
struct kernel {
    uint32_t entry;
    struct path name;
    struct symbols symbols;
};

enum { DCR_STARTUP = 1, DCR_ARGUMENTS = 3, DCR_COUNTER_CLASS = 5, DCR_COUNT = 8 };

struct vortex_device {
    struct launch_thread thread; /* its lock guards all that can change */
    struct settings settings;
    struct memory memory;
    const struct vortex_version *version;
    struct launcher launcher;
    struct heap global, local;
    atomic_uint references;
    _Atomic uint32_t registers[DCR_3_COUNT];
    atomic_bool has_told_of_cycles;

    ARRAY(struct kernel) kernels;
    struct path running; /* the name of the last job */

    /* For captures. */
    struct written written;
    ARRAY(struct permit) permits;
};

/* What an address of the host's is in the device's memory; see vortex_is_mapped. */
static inline uint64_t place_in(const struct vortex_device *device, uint64_t address)
{
    return device->settings.machine.xlen == 64 && vortex_is_mapped(address) ? (uint32_t)address
                                                                            : address;
}

/* Gives the library's user a message, and returns -1. */
#define refuse(...) diag_print(-1, __VA_ARGS__)
#define REQUIRE(condition)                                                      \
    do {                                                                        \
        if (!(condition))                                                       \
            return refuse("%s: an argument is null or out of range", __func__); \
    } while (0)

/* The machine in the settings must be of that version, which is also the default. */
int vortex_device_open(const struct vortex_version *version, struct vortex_device **device);
/* Gives up one reference. */
int vortex_device_close(struct vortex_device *device);

/* notes.c: under the lock. */
void vortex_device_tell(struct vortex_device *device, struct host_event event);

int vortex_device_allocate(struct vortex_device *device, struct heap *heap, uint64_t size,
                           uint64_t *address);
int vortex_device_reserve(struct vortex_device *device, uint64_t address, uint64_t size);
int vortex_device_free(struct vortex_device *device, uint64_t address);
/* What kernels may do with a range, for `heddle check`. The flags are those of enum permission. */
void vortex_device_permit(struct vortex_device *device, uint64_t address, uint64_t size, int flags);
/* Either result may be NULL. */
void vortex_device_tell_room(struct vortex_device *device, const struct heap *heap,
                             uint64_t *free_bytes, uint64_t *used_bytes);

int vortex_device_write(struct vortex_device *device, uint64_t address, const void *data,
                        uint64_t size);
int vortex_device_read(struct vortex_device *device, uint64_t address, void *data, uint64_t size);

int vortex_device_move(struct vortex_device *device, uint64_t to, uint64_t from, uint64_t size);

/* Checks that a kernel suits the machine, and looks for its symbols. `path` may be NULL. The
 * executable must be freed either way. */
int vortex_device_inspect_kernel(struct vortex_device *device, struct exe_file *exe,
                                 enum exe_format format, const void *data, uint64_t size,
                                 const char *path);

/* Waits for any earlier kernel first. */
int vortex_device_start(struct vortex_device *device, uint64_t pc, uint64_t arguments);
/* After launch_thread_lock_idle, and in place of launch_thread_unlock. The job needs only its
 * registers, and gets the name of its file if it has none. */
int vortex_device_launch(struct vortex_device *device, struct job job);
int vortex_device_wait(struct vortex_device *device, uint64_t milliseconds);

/* From VORTEX_PROFILING. */
uint32_t wanted_counter_class(void);
/* One core's counter, by its CSR. One that the kernel has dumped has the class of its launch. */
uint64_t vortex_device_counter(struct vortex_device *device, uint32_t counter_class, uint32_t csr,
                               uint32_t core);
/* Core -1 stands for the sum of all. */
int vortex_device_query_counter(struct vortex_device *device, uint32_t counter_class, uint32_t csr,
                                uint32_t core, uint64_t *value);
int vortex_device_print_counters(struct vortex_device *device, FILE *stream);

/* Like misa, with the caches and the other options in the upper half. */
uint64_t vortex_device_isa(const struct vortex_device *device);

/* Appends a file's content. */
int read_file(const char *path, struct bytes *content);
