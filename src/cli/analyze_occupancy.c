/* From a kernel's facts and the options to a demand, and from its occupancy to JSON. */
#include "cli/analyze.h"
#include "report/json.h"

#include <inttypes.h>

static void set_number(json_t *object, const char *key, uint64_t value)
{
    json_object_set_new(object, key, json_integer((json_int_t)value));
}

/* 0 if any will do. */
static uint64_t required_group(const json_t *kernel)
{
    const json_t *size = json_object_get(kernel, "required_group_size");
    uint64_t volume = 1;
    for (size_t axis = 0; axis < 3; axis++)
        volume = MIN(volume * (uint64_t)json_integer_value(json_array_get(size, axis)), UINT32_MAX);
    return volume;
}

static bool find_demand(const struct analyze_request *request, const json_t *kernel,
                        struct demand *demand, struct diag *diag)
{
    const struct machine *machine = &request->settings.machine;
    uint64_t local = (uint64_t)json_integer_at(kernel, "local_bytes") + request->local_bytes;
    uint64_t required = required_group(kernel), group = required ? required : request->group_size;
    bool has_barrier = request->has_barrier || json_is_true(json_object_get(kernel, "has_barrier"));
    if (request->group_size && request->group_size != group)
        return FAIL(diag, "it requires a work-group of %" PRIu64 ", and --group-size says %" PRIu64,
                    required, request->group_size);
    if (group > largest_group(machine))
        return FAIL(diag, "a work-group of %" PRIu64 " is too large; %s allows %u work-items",
                    group, machine->name, largest_group(machine));
    if (local > machine->local_memory)
        return FAIL(diag,
                    "it needs %" PRIu64 " bytes of local memory, and %s has %u (local_memory)",
                    local, machine->name, machine->local_memory);
    if (!group && (local || has_barrier || request->global_size))
        group = usual_group(machine);
    uint64_t registers =
        request->registers ? request->registers : (uint64_t)json_integer_at(kernel, "registers");
    *demand = (struct demand){(uint32_t)registers, (uint32_t)group, (uint32_t)local, has_barrier};
    return true;
}

static json_t *occupancy_to_json(const struct machine *machine, struct demand demand)
{
    struct occupancy fit = occupancy_of(machine, demand);
    json_t *json = json_object();
    set_number(json, "resident_warps", fit.resident_warps);
    set_number(json, "slots", machine->warps);
    set_number(json, "lanes_per_warp", fit.lanes_per_warp);
    set_number(json, "resident_threads", fit.resident_threads);
    json_object_set_new(json, "limiter", json_string(limiter_names[fit.limiter]));
    set_number(json, "spilled_registers", fit.spilled);
    if (fit.register_limit)
        set_number(json, "register_limit", fit.register_limit);
    if (fit.resident_groups)
        set_number(json, "resident_groups", fit.resident_groups);
    return json;
}

static json_t *threshold_to_json(const struct machine *machine, struct demand smaller)
{
    json_t *json = occupancy_to_json(machine, smaller);
    set_number(json, "registers", smaller.registers);
    set_number(json, "local_bytes", smaller.local_bytes);
    return json;
}

static json_t *deal_to_json(const struct machine *machine, struct demand demand, uint64_t items)
{
    uint64_t groups = divide_up(items, demand.group_size);
    struct deal deal = occupancy_deal(machine, demand, groups);
    json_t *json = json_object();
    set_number(json, "groups", groups);
    set_number(json, "tasks", deal.tasks);
    set_number(json, "busy_cores", deal.busy_cores);
    set_number(json, "most_tasks_on_a_core", deal.most_on_a_core);
    set_number(json, "rounds", deal.rounds);
    return json;
}

bool analyze_occupancy(const struct analyze_request *request, json_t *kernel, struct diag *diag)
{
    const struct machine *machine = &request->settings.machine;
    struct demand demand, smaller;
    if (!find_demand(request, kernel, &demand, diag))
        return false;
    set_number(kernel, "registers", demand.registers);
    json_object_set_new(kernel, "registers_estimated", json_boolean(!request->registers));
    set_number(kernel, "local_bytes", demand.local_bytes);
    json_object_set_new(kernel, "has_barrier", json_boolean(demand.has_barrier));
    if (demand.group_size) {
        set_number(kernel, "group_size", demand.group_size);
        json_object_set_new(kernel, "group_size_assumed",
                            json_boolean(!request->group_size && !required_group(kernel)));
    }
    json_t *occupancy = occupancy_to_json(machine, demand);
    if (occupancy_next(machine, demand, &smaller))
        json_object_set_new(occupancy, "next", threshold_to_json(machine, smaller));
    json_object_set_new(kernel, "occupancy", occupancy);
    if (request->global_size && demand.group_size)
        json_object_set_new(kernel, "launch", deal_to_json(machine, demand, request->global_size));
    return true;
}

json_t *analyze_machine(const struct machine *machine)
{
    json_t *json = json_pack("{so}", "name", json_from_text(machine->name));
    set_number(json, "cores", machine->cores);
    set_number(json, "lanes", machine->lanes);
    set_number(json, "clock_mhz", machine->clock_mhz);
    if (machine->flops_per_clock)
        json_object_set_new(json, "fp32_gflops",
                            json_real(peak_gflops(machine, machine->flops_per_clock)));
    if (machine->half_flops_per_clock)
        json_object_set_new(json, "fp16_gflops",
                            json_real(peak_gflops(machine, machine->half_flops_per_clock)));
    return json;
}
