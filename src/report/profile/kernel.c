/* An entry of a report's `kernels`. */
#include "report/profile/kernel.h"

#include "report/occupancy.h"
#include "tools/profile/coalesce.h"

enum { CURVE_POINTS = 32, USUAL_MOST_REGISTERS = 256 };

static json_t *index_of_source(json_t *sources, const struct profile_file *file)
{
    if (!file->text)
        return json_null();
    json_t *source = json_pack("{so so}", "file", json_from_text(file->name), "text",
                               json_from_text(file->text));
    size_t index = 0;
    while (index < json_array_size(sources) && !json_equal(json_array_get(sources, index), source))
        index++;
    if (index == json_array_size(sources))
        json_array_append(sources, source);
    json_decref(source);
    return json_integer((json_int_t)index);
}

/* What each `amount` of a demand up to `most` would make resident: warps, or threads. */
static json_t *curve_to_json(const struct machine *machine, const struct demand *demand,
                             uint32_t *amount, uint32_t unit, uint32_t most, bool counts_threads)
{
    uint32_t actual = *amount, step = (uint32_t)round_up(divide_up(most, CURVE_POINTS), unit);
    json_t *curve = json_array();
    for (*amount = step; step && *amount <= most; *amount += step) {
        struct occupancy fit = occupancy_of(machine, *demand);
        json_array_append_new(curve, json_pack("[II]", (json_int_t)*amount,
                                               (json_int_t)(counts_threads ? fit.resident_threads
                                                                           : fit.resident_warps)));
    }
    *amount = actual;
    return curve;
}

static json_t *curves_to_json(const struct machine *machine, struct demand demand,
                              bool counts_threads)
{
#define CURVE(field, unit, most) \
    #field, curve_to_json(machine, &demand, &demand.field, unit, most, counts_threads)
    uint32_t registers = machine->max_registers ? machine->max_registers : USUAL_MOST_REGISTERS;
    return json_pack("{so so so}", CURVE(registers, MAX(machine->register_granule, 1U), registers),
                     CURVE(local_bytes, 64, machine->local_memory),
                     CURVE(group_size, machine->lanes, largest_group(machine)));
}

static json_t *residency_to_json(const struct breakdown *breakdown)
{
    const struct machine *machine = &breakdown->profile->machine;
    struct demand demand = breakdown->profile->residency.demand;
    double warps = ratio(stats_warp_cycles(&breakdown->total), breakdown->usage.core_cycles);
    json_t *json = json_pack("{sf si}", "achieved", MIN(warps / machine->warps, 1.0), "slots",
                             (int)machine->warps);
    if (!breakdown->profile->isa->has_work_items)
        return json;
    occupancy_add_to(json, machine, demand);
    json_put_count(json, "registers", demand.registers);
    json_put_count(json, "local_bytes", demand.local_bytes);
    json_put_count(json, "group_size", demand.group_size);
    json_object_set_new(json, "curves", curves_to_json(machine, demand, false));
    json_object_set_new(json, "thread_curves", curves_to_json(machine, demand, true));
    return json;
}

static json_t *roofline_to_json(const struct breakdown *breakdown)
{
    const struct machine *machine = &breakdown->profile->machine;
    const uint64_t *count = breakdown->total.count;
    uint64_t lanes = issue_lanes_of(machine);
    uint64_t flops = machine->flops_per_clock ? machine->flops_per_clock : 2 * lanes;
    json_t *json = json_object();
    json_put_count(json, "flops", count[COUNT_flops]);
    json_put_count(json, "operations", count[COUNT_lane_instructions]);
    json_put_count(json, "bytes", count[COUNT_memory_bytes]);
    json_put_count(json, "peak_flops_per_cycle", machine->cores * flops);
    json_put_count(json, "peak_operations_per_cycle", machine->cores * lanes);
    json_put_count(json, "peak_bytes_per_cycle", machine->memory_bytes_per_cycle);
    return json;
}

static json_t *timeline_to_json(const struct timeline *timeline, uint64_t launch)
{
    json_t *states = json_array(), *warps = json_array();
    for (enum warp_state state = 0; state < STATE_COUNT; state++)
        json_array_append_new(states, json_string(state_names[state]));
    for (const char *row = bytes_text(&timeline->rows), *end; (end = strchr(row, '\n'));
         row = end + 1)
        json_array_append_new(warps, json_stringn(row, (size_t)(end - row)));
    return json_pack("{sI sI sI so so}", "launch", (json_int_t)launch, "cycles",
                     (json_int_t)timeline->cycles, "cycles_per_step",
                     (json_int_t)timeline->cycles_per_step, "states", states, "warps", warps);
}

static json_t *units_to_json(const struct usage *usage)
{
    json_t *json = json_object();
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        json_object_set_new(json, unit_names[unit], json_real(unit_use(usage, unit)));
    return json;
}

static json_t *mix_to_json(const struct profile *profile)
{
    uint64_t counts[MIX_COUNT] = {0};
    EACH (instruction, profile->instructions)
        counts[instruction->mix] += instruction->stats.count[COUNT_warp_instructions];
    json_t *json = json_object();
    for (enum mix mix = 0; mix < MIX_COUNT; mix++)
        json_put_count(json, mix_names[mix], counts[mix]);
    return json;
}

static void add_phases(json_t *json, const struct profile *profile)
{
    static const char *const NAMES[ALU_PHASES] = {"phase_0", "phase_1", "phase_2"};
    uint64_t counts[ALU_PHASES] = {0}, any = 0;
    EACH (instruction, profile->instructions)
        EACH_LANE (phase, instruction->phases & low_bits(ALU_PHASES))
            any |= counts[phase] += instruction->stats.count[COUNT_warp_instructions];
    if (!any)
        return;
    json_t *phases = json_object();
    for (unsigned phase = 0; phase < ALU_PHASES; phase++)
        json_put_count(phases, NAMES[phase], counts[phase]);
    json_object_set_new(json, "alu_phases", phases);
}

void add_cycles(json_t *json, const struct breakdown *breakdown)
{
    const struct usage *usage = &breakdown->usage;
    if (usage->untimed_launches)
        return;
    json_put_count(json, "cycles", usage->cycles);
    json_object_set_new(json, "estimated",
                        json_boolean(profile_is_estimate(breakdown->profile) ||
                                     usage->timed_groups || usage->unchecked_launches));
    if (usage->timed_groups)
        json_object_set_new(
            json, "sample",
            json_pack("{sI sI sf}", "timed_groups", (json_int_t)usage->timed_groups, "groups",
                      (json_int_t)usage->timed_groups + (json_int_t)usage->estimated_groups,
                      "error", ratio(usage->error_cycles, usage->cycles)));
}

static json_t *configuration_to_json(const struct machine *machine)
{
    json_t *json = json_object();
#define AS_MEMBER(key, least, greatest) json_put_count(json, #key, machine->key);
    MACHINE_NUMBERS(AS_MEMBER)
    OPTIONAL_NUMBERS(AS_MEMBER)
    TIMING_NUMBERS(AS_MEMBER)
    return json;
}

static json_t *totals_to_json(const struct breakdown *breakdown)
{
    const struct profile *profile = breakdown->profile;
    const struct machine *machine = &profile->machine;
    const uint64_t *count = breakdown->total.count;
    return json_pack(
        "{so so ss si sI so sf sf so so}", "kernel", json_from_text(profile->name), "machine",
        json_from_text(machine->name), "code", profile->isa->code_name, "lanes",
        (int)machine->lanes, "launches", (json_int_t)profile->launches, "counters",
        counters_to_json(&breakdown->total, true), "lane_use",
        ratio(count[COUNT_lane_instructions], count[COUNT_warp_instructions] * machine->lanes),
        "branch_efficiency", 1 - ratio(count[COUNT_divergent_branches], count[COUNT_branches]),
        "mix", mix_to_json(profile), "configuration", configuration_to_json(machine));
}

static int by_key(const void *a, const void *b)
{
    const struct instruction *left = a, *right = b;
    return (left->key > right->key) - (left->key < right->key);
}

/* Leaves a copy of a profile with just the instructions that ran, in the order of the code, and
 * with no index. Their texts stay the original's. */
static bool keep_what_ran(struct profile *copy, const struct profile *profile,
                          struct stats_list *entries)
{
    *copy = *profile;
    copy->instructions = (__typeof__(copy->instructions)){0};
    copy->index = NULL;
    EACH (instruction, profile->instructions)
        if (!stats_is_empty(&instruction->stats) && !ARRAY_PUSH(copy->instructions, *instruction))
            return false;
    if (copy->instructions.count)
        qsort(copy->instructions.at, copy->instructions.count, sizeof(struct instruction), by_key);
    for (uint32_t i = 0; i < copy->instructions.count; i++)
        if (!ARRAY_PUSH(*entries, (struct stats_entry){i, copy->instructions.at[i].stats}))
            return false;
    return true;
}

static void add_timing(json_t *json, const struct breakdown *breakdown, uint64_t timeline_launch,
                       const json_t *indices)
{
    const struct usage *usage = &breakdown->usage;
    json_object_update_new(
        json,
        json_pack("{sf sf so sI so}", "seconds",
                  ratio(usage->cycles, UINT64_C(1000000) * breakdown->profile->machine.clock_mhz),
                  "utilisation", unit_use(usage, UNIT_issue), "units", units_to_json(usage),
                  "warp_cycles", (json_int_t)stats_warp_cycles(&breakdown->total), "stalls",
                  stalls_to_json(&breakdown->total)));
    json_object_set_new(json, "verdict", verdict_to_json(breakdown));
    json_object_set_new(json, "advice", advice_to_json(breakdown, indices));
    json_object_set_new(json, "occupancy", residency_to_json(breakdown));
    json_object_set_new(json, "roofline", roofline_to_json(breakdown));
    json_object_set_new(json, "timeline",
                        timeline_to_json(&breakdown->profile->timeline, timeline_launch));
}

static json_t *describe(const struct breakdown *breakdown, uint64_t timeline_launch,
                        const json_t *indices)
{
    json_t *json = totals_to_json(breakdown);
    json_put_count(json, "segment_bytes",
                   1U << memory_shape_of(&breakdown->profile->machine).segment_shift);
    add_phases(json, breakdown->profile);
    add_cycles(json, breakdown);
    if (!breakdown->usage.untimed_launches)
        add_timing(json, breakdown, timeline_launch, indices);
    json_object_set_new(json, "lines", lines_to_json(breakdown, indices));
    json_object_set_new(json, "instructions", instructions_to_json(breakdown, indices));
    return json;
}

json_t *kernel_to_json(const struct profile *profile, uint64_t timeline_launch, json_t *sources)
{
    json_t *json = NULL, *indices = json_array();
    EACH (file, profile->files)
        json_array_append_new(indices, index_of_source(sources, file));
    struct profile ran;
    struct stats_list entries = {0};
    if (keep_what_ran(&ran, profile, &entries)) {
        struct breakdown breakdown = breakdown_of(&ran, ran.usage, &entries);
        json = describe(&breakdown, timeline_launch, indices);
    }
    ARRAY_FREE(ran.instructions);
    ARRAY_FREE(entries);
    json_decref(indices);
    return json;
}
