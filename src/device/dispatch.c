/* Whether and how a launch fits a machine. */
#include "device/device.h"
#include "engine/schedule/launch.h"

#include <inttypes.h>

void dispatch_choose_group(struct dispatch *dispatch, const struct machine *machine)
{
    uint32_t room = usual_group(machine);
    dispatch->has_chosen_group = true;
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t size = room;
        while (dispatch->global_size[axis] % size)
            size--;
        dispatch->group_size[axis] = size;
        room /= size;
    }
}

const char *largest_group_keys(const struct machine *machine)
{
    return largest_group(machine) < machine->max_group_size ? "warps * lanes" : "max_group_size";
}

static bool check_group_limit(const uint32_t size[3], const struct machine *machine,
                              struct diag *diag)
{
    uint32_t most = largest_group(machine);
    return (size[0] <= most && size[1] <= most && size[2] <= most && volume(size) <= most) ||
           FAIL(diag, "a work-group of %u x %u x %u is too large; %s allows %u work-items (%s)",
                size[0], size[1], size[2], machine->name, most, largest_group_keys(machine));
}

static bool check_group_shape(const struct dispatch *dispatch, const struct machine *machine,
                              struct diag *diag)
{
    const uint32_t *size = dispatch->group_size, *required = dispatch->kernel->required_size;
    for (unsigned axis = 0; axis < 3; axis++)
        if (!size[axis] ||
            (dispatch->global_size[axis] % size[axis] &&
             !(dispatch->kernel->allows_partial_groups && machine->isa->has_full_opencl)))
            return FAIL(diag, "the group size %u does not divide the global size %u", size[axis],
                        dispatch->global_size[axis]);
    if (required[0] && memcmp(required, size, sizeof dispatch->group_size) != 0)
        return FAIL(diag, "the kernel requires a work-group of %u x %u x %u", required[0],
                    required[1], required[2]);
    return true;
}

/* Under `check` there are shadows, and variables that the optimizer would do without. */
static uint32_t private_memory_used(const struct kernel_info *kernel, const struct machine *machine)
{
    enum { UNOPTIMIZED_FACTOR = 4 };
    uint32_t all = kernel->checks.private_size + kernel->program.private_size;
    return !kernel->checks.sites.count || all / UNOPTIMIZED_FACTOR > machine->private_memory ? all
                                                                                             : 0;
}

static bool check_resources(const struct dispatch *dispatch, const struct machine *machine,
                            struct diag *diag)
{
    const uint32_t *size = dispatch->global_size;
    if ((uint64_t)size[0] * size[1] > (uint64_t)INT64_MAX / size[2])
        return FAIL(diag, "the grid has 2^63 work-items or more");
    uint64_t local = local_memory_used(dispatch->kernel, dispatch->arguments);
    if (local > machine->local_memory)
        return FAIL(diag,
                    "it needs %" PRIu64 " bytes of local memory, and %s has %u (local_memory)",
                    local, machine->name, machine->local_memory);
    if (dispatch->largest_constant > machine->constant_memory)
        return FAIL(diag,
                    "it has a constant buffer of %u bytes, and %s allows %u (constant_memory)",
                    dispatch->largest_constant, machine->name, machine->constant_memory);
    uint32_t private = private_memory_used(dispatch->kernel, machine);
    if (private > machine->private_memory)
        return FAIL(diag, "it needs %u bytes of private memory, and %s has %u (private_memory)",
                    private, machine->name, machine->private_memory);
    return true;
}

enum dispatch_problem dispatch_check(const struct dispatch *dispatch, const struct machine *machine,
                                     struct diag *diag)
{
    if (!check_group_shape(dispatch, machine, diag))
        return DISPATCH_BAD_GROUP;
    if (!check_group_limit(dispatch->group_size, machine, diag))
        return DISPATCH_LARGE_GROUP;
    return check_resources(dispatch, machine, diag) ? DISPATCH_FINE : DISPATCH_TOO_LARGE;
}
