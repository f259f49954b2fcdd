#include "device/launch.h"

uint32_t write_parameters(struct device *device, const struct dispatch *dispatch,
                          uint32_t local_base)
{
    const struct kernel_info *kernel = dispatch->kernel;
    uint8_t *parameters = device_pointer(device, device->parameters);
    struct geometry geometry = {.work_dim = dispatch->dimensions};
    for (unsigned axis = 0; axis < 3; axis++) {
        geometry.global_size[axis] = dispatch->global_size[axis];
        geometry.local_size[axis] = dispatch->group_size[axis];
        geometry.num_groups[axis] = dispatch->global_size[axis] / dispatch->group_size[axis];
        geometry.global_offset[axis] = dispatch->offset[axis];
    }
    memcpy(parameters, dispatch->arguments, kernel->program.parameter_size);
    memcpy(parameters, &geometry, sizeof geometry);

    uint32_t local_size = kernel->local_size;
    EACH (argument, kernel->arguments) {
        if (argument->kind != ARGUMENT_LOCAL)
            continue;
        local_size = (uint32_t)round_up(local_size, DEVICE_ALIGNMENT);
        memcpy(parameters + argument->offset, &(uint32_t){local_base + local_size}, 4);
        local_size += argument_word(dispatch->arguments, argument);
    }
    return local_size;
}

bool device_launch(struct device *device, const struct dispatch *dispatch, struct diag *diag)
{
    pthread_mutex_lock(&device->launching);
    bool completed = kernel_generation(&device->settings)
                         ? launch_on_vortex(device, dispatch, diag)
                         : launch_as_lane_ir(device, dispatch, diag);
    pthread_mutex_unlock(&device->launching);
    return completed;
}
