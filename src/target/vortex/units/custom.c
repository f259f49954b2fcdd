/* The instructions and counters of plug-ins. */
#include "target/vortex/core/units.h"

#include <inttypes.h>

static bool reach(struct heddle_warp *warp, unsigned lane, uint64_t address, void *data,
                  size_t size, enum access access)
{
    struct core *core = ((struct plugin_call *)warp)->core;
    if (core->has_fault)
        return false;
    if (lane >= warp->lanes)
        return FAULT(core, FINDING_ILLEGAL_INSTRUCTION, warp->mask,
                     "the plug-in's %s accesses memory for lane %u, and a warp has %u",
                     core->inst->custom->name, lane, warp->lanes);
    return unit_access(core, lane, address, data, size, access);
}

static bool load(struct heddle_warp *warp, unsigned lane, uint64_t address, void *to, size_t size)
{
    return reach(warp, lane, address, to, size, ACCESS_READ);
}

static bool store(struct heddle_warp *warp, unsigned lane, uint64_t address, const void *from,
                  size_t size)
{
    return reach(warp, lane, address, (void *)from, size, ACCESS_WRITE);
}

static uint64_t *counters_of(struct core *core)
{
    const struct plugin_instruction *entry = core->vortex->dialect.plugins->instructions;
    while (entry->definition != core->inst->custom)
        entry++;
    return core->plugin_counts + entry->first_counter;
}

static const uint32_t *upper_source(const struct core *core, unsigned index)
{
    return row(core, core->vortex->dialect.is_64 ? core->inst->rs[index] + RV_UPPER_HALF : 0);
}

static void keep_results(const struct core *core, const struct heddle_warp *warp)
{
    unsigned rd = core->inst->rd;
    uint32_t *target = row(core, rd);
    if (rd < RV_F0 && !core->vortex->dialect.is_64) {
        EACH_LANE (lane, warp->mask)
            target[lane] = warp->result[lane];
        return;
    }
    EACH_LANE (lane, warp->mask) {
        uint32_t low = warp->result[lane];
        if (rd >= RV_F0)
            put_float(core, rd, lane, low);
        else
            put_register(core, rd, lane,
                         warp->upper_result ? (uint64_t)warp->upper_result[lane] << 32 | low
                                            : (uint64_t)(int32_t)low);
    }
}

/* Whether the plug-in can write the register itself, with no result to leave out or to widen. */
static bool may_write_directly(const struct core *core)
{
    const struct rv_inst *inst = core->inst;
    bool is_source = inst->rd == inst->rs[0] || inst->rd == inst->rs[1] || inst->rd == inst->rs[2];
    return inst->rd && inst->rd < RV_F0 && !is_source && !core->vortex->dialect.is_64 &&
           active_lanes(core) == low_bits(core->vortex->lanes);
}

OUTLINE void prepare(struct core *core, struct plugin_call *call)
{
    const struct rv_inst *inst = core->inst;
    bool is_direct = may_write_directly(core);
    *call =
        (struct plugin_call){{inst->word,
                              (int32_t)inst->imm,
                              core->number,
                              core->warp->number,
                              core->vortex->lanes,
                              active_lanes(core),
                              {operand(core, 0), operand(core, 1), operand(core, 2)},
                              is_direct ? row(core, inst->rd) : core->plugin_results[0],
                              {upper_source(core, 0), upper_source(core, 1), upper_source(core, 2)},
                              inst->custom->is_wide ? core->plugin_results[1] : NULL,
                              load,
                              store,
                              counters_of(core)},
                             core,
                             inst->rd && !is_direct};
}

/* A loop finds each of its calls as it left it. */
bool custom_execute(struct core *core)
{
    const struct rv_inst *inst = core->inst;
    struct plugin_call *call = &core->plugin_calls[inst->pc / 4 % COUNT_OF(core->plugin_calls)];
    if (UNLIKELY(call->warp.word != inst->word || call->warp.number != core->warp->number ||
                 call->warp.mask != active_lanes(core)))
        prepare(core, call);
    inst->custom->execute(&call->warp);
    if (call->copies_results && !core->has_fault)
        keep_results(core, &call->warp);
    return !core->has_fault;
}

void custom_count(struct core *core)
{
    EACH_LANE (index, core->inst->counters)
        core->plugin_counts[index] += core->vortex->dialect.plugins->counters[index]->counts_lanes
                                          ? (uint64_t)__builtin_popcount(active_lanes(core))
                                          : 1;
}

int custom_counter_in(const struct vortex *vortex, uint32_t csr)
{
    const struct plugins *plugins = vortex->dialect.plugins;
    for (uint32_t i = 0; plugins && i < plugins->counter_count; i++)
        if (plugins->counters[i]->csr == csr)
            return (int)i;
    return -1;
}

const char *custom_list_counts(struct vortex *vortex)
{
    const struct plugins *plugins = vortex->dialect.plugins;
    bytes_clear(&vortex->listed_counts);
    for (uint32_t i = 0; plugins && i < plugins->counter_count; i++) {
        uint64_t sum = 0;
        for (uint32_t core = 0; core < vortex->core_count; core++)
            sum += vortex->cores[core].plugin_counts[i];
        bytes_printf(&vortex->listed_counts, "%s %" PRIu64 "\n", plugins->counters[i]->name, sum);
    }
    return bytes_text(&vortex->listed_counts);
}
