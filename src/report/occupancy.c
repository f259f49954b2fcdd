#include "report/occupancy.h"

#include "base/text.h"

void occupancy_add_to(json_t *object, const struct machine *machine, struct demand demand)
{
    struct occupancy fit = occupancy_of(machine, demand);
    json_put_count(object, "resident_warps", fit.resident_warps);
    json_put_count(object, "slots", machine->warps);
    json_put_count(object, "lanes_per_warp", fit.lanes_per_warp);
    json_put_count(object, "resident_threads", fit.resident_threads);
    json_object_set_new(object, "limiter", json_string(limiter_names[fit.limiter]));
}

const char *limiter_in_words(const char *limiter)
{
    return same_text(limiter, "slots")          ? "the slots, which are all full"
           : same_text(limiter, "group-size")   ? "the size of the work-group"
           : same_text(limiter, "local-memory") ? "local memory"
                                                : limiter;
}

static json_t *fit_to_json(const struct machine *machine, struct demand demand)
{
    struct occupancy fit = occupancy_of(machine, demand);
    json_t *json = json_object();
    occupancy_add_to(json, machine, demand);
    json_put_count(json, "spilled_registers", fit.spilled);
    if (fit.register_limit)
        json_put_count(json, "register_limit", fit.register_limit);
    if (fit.resident_groups)
        json_put_count(json, "resident_groups", fit.resident_groups);
    return json;
}

json_t *occupancy_to_json(const struct machine *machine, struct demand demand)
{
    json_t *json = fit_to_json(machine, demand);
    struct demand smaller;
    if (!occupancy_next(machine, demand, &smaller))
        return json;
    json_t *next = fit_to_json(machine, smaller);
    json_put_count(next, "registers", smaller.registers);
    json_put_count(next, "local_bytes", smaller.local_bytes);
    json_object_set_new(json, "next", next);
    return json;
}

json_t *distribution_to_json(const struct machine *machine, struct demand demand, uint64_t items)
{
    uint64_t groups = divide_up(items, demand.group_size);
    struct distribution spread = occupancy_distribute(machine, demand, groups);
    json_t *json = json_object();
    json_put_count(json, "groups", groups);
    json_put_count(json, "tasks", spread.tasks);
    json_put_count(json, "busy_cores", spread.busy_cores);
    json_put_count(json, "most_tasks_on_a_core", spread.most_on_a_core);
    json_put_count(json, "rounds", spread.rounds);
    return json;
}

json_t *machine_to_json(const struct machine *machine)
{
    json_t *json = json_pack("{so}", "name", json_from_text(machine->name));
    json_put_count(json, "cores", machine->cores);
    json_put_count(json, "lanes", machine->lanes);
    json_put_count(json, "clock_mhz", machine->clock_mhz);
    if (machine->flops_per_clock)
        json_object_set_new(json, "fp32_gflops",
                            json_real(peak_gflops(machine, machine->flops_per_clock)));
    if (machine->half_flops_per_clock)
        json_object_set_new(json, "fp16_gflops",
                            json_real(peak_gflops(machine, machine->half_flops_per_clock)));
    return json;
}
