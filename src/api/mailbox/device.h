/* The VideoCore IV behind the mailbox, /dev/vcsm-cma and /dev/mem, of which a process has one. All
 * that takes it runs under its lock, and so does a job. int is 0 or an errno. */
#pragma once

#include "api/node/caller.h"
#include "api/node/peripherals.h"
#include "device/launcher.h"
#include "target/vc4/core/vc4.h"

struct pi_buffer {
    uint32_t handle, address; /* the second is that of the bus */
    int file;                 /* one from vcsm has its own; otherwise -1 */
};

/* What the program has written to the V3D's registers. */
struct pi_registers {
    uint32_t words[V3D_REGISTERS_SIZE / 4];
    struct vc4_request queue[VC4_MOST_REQUESTS]; /* that have yet to run */
    uint32_t queued;
    uint8_t requested, completed;
    uint64_t last_request; /* by now() */
    bool has_timer;
};

struct pi_device {
    pthread_mutex_t lock;
    bool is_open;
    uint32_t enablings; /* of the QPUs, less the calls that turn them off */
    bool has_launched;  /* since they were last off */
    struct settings settings;
    struct memory memory;
    struct launcher launcher;
    int memory_file; /* stands for /dev/mem */
    ARRAY(struct pi_buffer) buffers;
    uint32_t last_handle;
    uint32_t kept_caches; /* as a job's flags */
    struct pi_registers registers;
};

#define NOT_ENABLED "the program launches without turning the QPUs on"

/* device.c. Runs a job to its end; false if it has hung. */
bool pi_launch(struct pi_device *device, const struct vc4_request *requests, uint32_t count,
               uint32_t flags, uint32_t milliseconds);
/* A finding under `check`. Returns false. */
bool pi_misuse(const struct pi_device *device, const char *call, const char *format, ...)
    PRINTF_LIKE(3);

/* buffers.c. The first two give NULL if there is no room, or no such buffer. */
struct pi_buffer *pi_allocate(struct pi_device *device, uint32_t size, uint32_t alignment,
                              uint32_t alias);
struct pi_buffer *pi_buffer(struct pi_device *device, uint32_t handle);
void pi_free(struct pi_device *device, struct pi_buffer *buffer);
bool pi_open_memory(struct pi_device *device);
/* Gives the program a descriptor of its own for a file. -1 with errno. */
int pi_share(struct caller *caller, int file, int flags, bool holds_lock);
int pi_control_vcsm(struct pi_device *device, struct caller *caller, uint32_t command,
                    uint64_t address);

/* properties.c. The first answers a message of so many words, at least two, in place. */
void pi_answer(struct pi_device *device, uint32_t *message, uint32_t count);
int pi_control_mailbox(struct pi_device *device, struct caller *caller, uint32_t command,
                       uint64_t address);

/* registers.c, by offset */
uint32_t pi_read_register(struct pi_device *device, uint32_t offset);
void pi_write_register(struct pi_device *device, uint32_t offset, uint32_t value);
/* Runs the programs that have been requested through those. */
void pi_run_queue(struct pi_device *device);
