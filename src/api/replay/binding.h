/* Puts a captured OpenCL launch on a device, whose machine and program need not be those of the
 * capture. Arguments go by their order. */
#pragma once

#include "device/device.h"
#include "device/kernel_capture.h"

/* It starts zeroed, and may not move. */
struct binding {
    struct captured_kernel captured;
    struct placement placement;
    struct dispatch dispatch;
    uint8_t arguments[MAX_PARAMETER_BYTES];
    ARRAY(struct extent) extents;
    ARRAY(const struct texture *) textures;
};

/* Restores the memory, into a device that has loaded no program yet. Free it either way. */
bool binding_open(struct binding *binding, const struct capture *capture, struct device *device,
                  struct diag *diag);

/* Makes the dispatch, and checks that it fits the device. */
bool binding_complete(struct binding *binding, struct device *device, const struct program *program,
                      struct diag *diag);
void binding_free(struct binding *binding);
