/* The query of cl_khr_subgroups. A sub-group is a warp. */
#include "doors/opencl/kernel.h"
#include "doors/opencl/platform.h"

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device, cl_uint name,
                               size_t input_size, const void *input, size_t room, void *value,
                               size_t *size)
{
    NOTE_CALL();
    struct query query = {room, value, size};
    TRY(check_handle(kernel, TYPE_KERNEL, "kernel"));
    if (device)
        TRY(check_devices(1, &device));
    if (!has_wave_operations(gpu_machine()->generation))
        return DECLINE(CL_INVALID_OPERATION, "the device has no sub-groups");
    size_t group[3] = {1, 1, 1}, lanes = gpu_machine()->lanes;
    if (!input || !input_size || input_size > sizeof group || input_size % sizeof *group)
        return REFUSE(CL_INVALID_VALUE, "input_value is not one to three sizes");
    memcpy(group, input, input_size);
    size_t items = group[0] * group[1] * group[2];
    switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE: return ANSWER(query, size_t, MIN(items, lanes));
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
        return ANSWER(query, size_t, divide_up(items, lanes));
    default: return UNKNOWN_QUERY(name);
    }
}
