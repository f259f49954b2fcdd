/* The two ways to run a launch. Both are as device_launch, with its lock taken. */
#pragma once

#include "device/device.h"

bool launch_as_lane_ir(struct device *device, const struct dispatch *dispatch, struct diag *diag);
bool launch_on_vortex(struct device *device, const struct dispatch *dispatch, struct diag *diag);

/* Writes the geometry and the arguments to the device's parameters, with addresses from
 * `local_base` on for the sizes of local memory. Returns how much of that a group needs. */
uint32_t write_parameters(struct device *device, const struct dispatch *dispatch,
                          uint32_t local_base);
