/* A simulated GPU that runs OpenCL kernels: what APIs are thin layers over. Safe from several
 * threads; launches take turns. */
#pragma once

#include "device/launcher.h"
#include "target/kernel.h"
#include "tools/check/written.h"

struct device {
    struct settings settings;
    struct memory memory;
    atomic_uint_fast64_t allocated;
    struct written written; /* for a check or a capture; an API tells it what the host writes */

    pthread_mutex_t launching; /* for all below */
    struct launcher launcher;
    uint32_t parameters; /* a guest address */
};

bool device_open(struct device *device, const struct settings *settings, struct diag *diag);
void device_close(struct device *device);

/* The guest address of a zero-filled buffer, or 0 if the machine has no room for it. */
uint32_t device_allocate(struct device *device, uint32_t size);
void device_free(struct device *device, uint32_t address, uint32_t size);

static inline uint8_t *device_pointer(const struct device *device, uint32_t address)
{
    return device->memory.base + address;
}

/* Lowers bitcode and loads it. What is wrong goes to `log`. The program starts zeroed, but may
 * have a recipe, and an address that its data is to get if that is free. */
enum build_status program_load(struct program *program, struct device *device,
                               const struct bytes *bitcode, struct source source,
                               struct bytes *log);
/* For the device's machine. If that takes captures, the program gets its recipe. It is NULL where
 * the result is only to be linked. */
enum build_status program_compile(struct program *program, const struct device *device,
                                  struct compilation compilation, struct bytes *bitcode,
                                  struct bytes *log);
/* Both of those. */
bool program_build(struct program *program, struct device *device, struct compilation compilation,
                   struct bytes *log);
void program_unload(struct program *program, struct device *device);

const struct kernel_info *program_find_kernel(const struct program *program, const char *name);
/* The same for a name that a person has typed. */
const struct kernel_info *program_name_kernel(const struct program *program, const char *name,
                                              struct diag *diag);

/* The keys of the machine that limit a work-group, for messages. */
const char *largest_group_keys(const struct machine *machine);

/* Picks a group size that suits the global size. */
void dispatch_choose_group(struct dispatch *dispatch, const struct machine *machine);

enum dispatch_problem {
    DISPATCH_FINE,
    DISPATCH_BAD_GROUP,
    DISPATCH_LARGE_GROUP,
    DISPATCH_TOO_LARGE
};

enum dispatch_problem dispatch_check(const struct dispatch *dispatch, const struct machine *machine,
                                     struct diag *diag);

/* Reports that a launch does not fit the machine. */
void device_report_refusal(const struct device *device, const struct dispatch *dispatch,
                           const char *reason);

/* Runs a dispatch that passed its check, and records it in the journal. After a fault or a timeout
 * it also records a finding, and leaves its message in `diag`. */
bool device_launch(struct device *device, const struct dispatch *dispatch, struct diag *diag);
