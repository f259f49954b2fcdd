/* The PERF lines of each class of counters, in the forms that upstream's scripts read. */
#include "api/vortex/device.h"

#include <inttypes.h>
#include <math.h>

/* Of one core, or summed over all. */
struct sample {
    const struct machine *machine;
    uint32_t counter_class;
    struct path prefix;
    uint64_t cycles, instructions, events[EVENT_COUNT];
    struct bytes *out;
};

#define LINE(sample, format, ...) \
    bytes_printf((sample)->out, "PERF: %s" format "\n", (sample)->prefix.text, __VA_ARGS__)
#define N "%" PRIu64

/* 2.3 cuts the fraction off, and 3.0 rounds. */
static int floor_percent(uint64_t part, uint64_t whole)
{
    return (int)(100 * ratio(part, whole));
}

static int percent(uint64_t part, uint64_t whole)
{
    return (int)lround(100 * ratio(part, whole));
}

static void print_stalls_2_3(const struct sample *s, const char *name, enum event event)
{
    LINE(s, "%s=" N " (%d%%)", name, s->events[event], floor_percent(s->events[event], s->cycles));
}

static void print_core_2_3(const struct sample *s)
{
    const uint64_t *e = s->events, *waits = e + EVENT_RESULT_WAITS;
    uint64_t all = 0;
    for (unsigned unit = 0; unit < EVENT_UNITS; unit++)
        all += waits[unit];
    print_stalls_2_3(s, "scheduler idle", EVENT_IDLE);
    print_stalls_2_3(s, "scheduler stalls", EVENT_FETCH_STALLS);
    print_stalls_2_3(s, "ibuffer stalls", EVENT_BUFFER_STALLS);
    LINE(s, "scoreboard stalls=" N " (%d%%) (alu=%d%%, lsu=%d%%, csrs=%d%%, wctl=%d%%, fpu=%d%%)",
         e[EVENT_SCOREBOARD_STALLS], floor_percent(e[EVENT_SCOREBOARD_STALLS], s->cycles),
         floor_percent(waits[EVENT_ALU], all), floor_percent(waits[EVENT_LSU], all),
         floor_percent(waits[EVENT_CSRS], all), floor_percent(waits[EVENT_WARP_CONTROL], all),
         floor_percent(waits[EVENT_FPU], all));
    print_stalls_2_3(s, "operands stalls", EVENT_OPERAND_STALLS);
    LINE(s, "ifetches=" N, e[EVENT_FETCHES]);
    LINE(s, "loads=" N, e[EVENT_LOADS]);
    LINE(s, "stores=" N, e[EVENT_STORES]);
    LINE(s, "ifetch latency=%d cycles", (int)ratio(e[EVENT_FETCH_LATENCY], e[EVENT_FETCHES]));
    LINE(s, "load latency=%d cycles", (int)ratio(e[EVENT_LOAD_LATENCY], e[EVENT_LOADS]));
}

static void print_misses_2_3(const struct sample *s, const char *name, const char *access,
                             uint64_t misses, uint64_t accesses)
{
    LINE(s, "%s %s misses=" N " (hit ratio=%d%%)", name, access, misses,
         floor_percent(accesses - misses, accesses));
}

static void print_bank_stalls_2_3(const struct sample *s, const char *name, uint64_t stalls,
                                  uint64_t accesses)
{
    LINE(s, "%s bank stalls=" N " (utilization=%d%%)", name, stalls,
         floor_percent(accesses, accesses + stalls));
}

static void print_cache_2_3(const struct sample *s, const char *name, const uint64_t *cache)
{
    LINE(s, "%s reads=" N, name, cache[READS]);
    LINE(s, "%s writes=" N, name, cache[WRITES]);
    print_misses_2_3(s, name, "read", cache[READ_MISSES], cache[READS]);
    print_misses_2_3(s, name, "write", cache[WRITE_MISSES], cache[WRITES]);
}

static void print_near_memory_2_3(const struct sample *s)
{
    const uint64_t *e = s->events, *code = e + EVENT_CODE_CACHE, *data = e + EVENT_DATA_CACHE;
    uint64_t requests = data[READS] + data[WRITES], split = e[EVENT_COALESCER_MISSES];
    LINE(s, "lmem reads=" N, e[EVENT_LOCAL_READS]);
    LINE(s, "lmem writes=" N, e[EVENT_LOCAL_WRITES]);
    print_bank_stalls_2_3(s, "lmem", e[EVENT_LOCAL_BANK_STALLS],
                          e[EVENT_LOCAL_READS] + e[EVENT_LOCAL_WRITES]);
    LINE(s, "icache reads=" N, code[READS]);
    print_misses_2_3(s, "icache", "read", code[READ_MISSES], code[READS]);
    print_cache_2_3(s, "dcache", data);
    print_bank_stalls_2_3(s, "dcache", data[BANK_STALLS], requests);
    LINE(s, "coalescer misses=" N " (hit ratio=%d%%)", split,
         floor_percent(requests - MIN(split, requests), requests));
}

/* The L2's figures are the mean of what the cores see; the others are what core 0 does. */
static void print_far_memory_2_3(const struct sample *all, const uint64_t *first)
{
    uint64_t l2[CACHE_EVENTS], reads = first[EVENT_MEMORY_READS],
                               writes = first[EVENT_MEMORY_WRITES];
    for (unsigned i = 0; i < CACHE_EVENTS; i++)
        l2[i] = all->events[EVENT_L2 + i] / MAX(all->machine->cores, 1U);
    if (all->machine->l2_size)
        print_cache_2_3(all, "l2cache", l2);
    if (all->machine->l3_size)
        print_cache_2_3(all, "l3cache", first + EVENT_L3);
    LINE(all, "memory requests=" N " (reads=" N ", writes=" N ")", reads + writes, reads, writes);
    LINE(all, "memory latency=%d cycles", (int)ratio(first[EVENT_MEMORY_LATENCY], reads));
}

static void print_core_3(const struct sample *s)
{
    const uint64_t *e = s->events, *stalls = e + EVENT_UNIT_STALLS, *mix = e + EVENT_INSTRUCTIONS;
    uint64_t cycles = s->cycles, issued = e[EVENT_ISSUED_WARPS], instructions = 0;
    for (unsigned unit = 0; unit < EVENT_UNITS; unit++)
        instructions += mix[unit];
    LINE(s, "scheduler: idle=%d%%, occupancy=%.1f (%d%%), simt_util=%.1f (%d%%)",
         percent(e[EVENT_IDLE], cycles), ratio(e[EVENT_ACTIVE_WARPS], cycles),
         percent(e[EVENT_ACTIVE_WARPS], cycles * s->machine->warps),
         ratio(e[EVENT_ISSUED_THREADS], issued),
         percent(e[EVENT_ISSUED_THREADS], issued * s->machine->lanes));
    LINE(s,
         "stalls: fetch=%d%%, ibuf=%d%%, scrb=%d%%, opds=%d%%, alu=%d%%, lsu=%d%%, sfu=%d%%, "
         "fpu=%d%%",
         percent(e[EVENT_FETCH_STALLS], cycles), percent(e[EVENT_BUFFER_STALLS], cycles),
         percent(e[EVENT_SCOREBOARD_STALLS], cycles), percent(e[EVENT_OPERAND_STALLS], cycles),
         percent(stalls[EVENT_ALU], cycles), percent(stalls[EVENT_LSU], cycles),
         percent(stalls[EVENT_CSRS], cycles), percent(stalls[EVENT_FPU], cycles));
    LINE(s, "inst_mix: alu=%d%%, lsu=%d%%, sfu=%d%%, fpu=%d%%",
         percent(mix[EVENT_ALU], instructions), percent(mix[EVENT_LSU], instructions),
         percent(mix[EVENT_CSRS], instructions), percent(mix[EVENT_FPU], instructions));
    LINE(s, "branches: total=" N ", divergent=" N " (rate=%d%%)", e[EVENT_BRANCHES],
         e[EVENT_DIVERGENT_BRANCHES], percent(e[EVENT_DIVERGENT_BRANCHES], e[EVENT_BRANCHES]));
    LINE(s, "memory: ifetch_lat=%.2f, load_lat=%.2f, loads=" N ", stores=" N,
         ratio(e[EVENT_FETCH_LATENCY], e[EVENT_FETCHES]),
         ratio(e[EVENT_LOAD_LATENCY], e[EVENT_LOADS]), e[EVENT_LOADS], e[EVENT_STORES]);
}

static void print_cache_3(const struct sample *s, const char *name, enum event first)
{
    const uint64_t *c = s->events + first;
    LINE(s, "%s: reqs=" N ", miss_r=" N " (hit=%d%%), miss_w=" N " (hit=%d%%), evicts=" N, name,
         c[READS] + c[WRITES], c[READ_MISSES], percent(c[READS] - c[READ_MISSES], c[READS]),
         c[WRITE_MISSES], percent(c[WRITES] - c[WRITE_MISSES], c[WRITES]), c[EVICTIONS]);
}

/* A shared cache is shown for its first core. */
static void print_near_memory_3(const struct sample *s, uint32_t core)
{
    const struct machine *machine = s->machine;
    const uint64_t *e = s->events, *code = e + EVENT_CODE_CACHE;
    uint64_t local = e[EVENT_LOCAL_READS] + e[EVENT_LOCAL_WRITES];
    if (s->counter_class == COUNTERS_OF_CODE_CACHE && core % machine->cache_cores == 0)
        LINE(s, "icache: reads=" N ", miss=" N " (hit=%d%%)", code[READS], code[READ_MISSES],
             percent(code[READS] - code[READ_MISSES], code[READS]));
    if (s->counter_class == COUNTERS_OF_DATA_CACHE && core % machine->cache_cores == 0)
        print_cache_3(s, "dcache", EVENT_DATA_CACHE);
    if (s->counter_class == COUNTERS_OF_L2 && machine->l2_size &&
        core % cores_in_cluster(machine) == 0)
        print_cache_3(s, "l2cache", EVENT_L2);
    if (s->counter_class != COUNTERS_3_OF_MEMORY)
        return;
    LINE(s, "lmem: reqs=" N ", bank_stalls=" N " (utility=%d%%)", local, e[EVENT_LOCAL_BANK_STALLS],
         percent(local, local + e[EVENT_LOCAL_BANK_STALLS]));
    LINE(s, "coalescer: misses=" N, e[EVENT_COALESCER_MISSES]);
}

static void print_far_memory_3(const struct sample *s)
{
    uint64_t reads = s->events[EVENT_MEMORY_READS], writes = s->events[EVENT_MEMORY_WRITES];
    if (s->counter_class == COUNTERS_OF_L2 && !s->machine->l2_size)
        LINE(s, "%s: disabled", "l2cache");
    if (s->counter_class == COUNTERS_OF_L3 && !s->machine->l3_size)
        LINE(s, "%s: disabled", "l3cache");
    else if (s->counter_class == COUNTERS_OF_L3)
        print_cache_3(s, "l3cache", EVENT_L3);
    if (s->counter_class == COUNTERS_3_OF_MEMORY)
        LINE(s, "memory: reqs=" N " (r=" N ", w=" N "), lat=%.1f cyc", reads + writes, reads,
             writes, ratio(s->events[EVENT_MEMORY_LATENCY], reads));
}

static void print_rate(const struct sample *s, bool is_3, uint64_t cycles)
{
    LINE(s, "instrs=" N ", cycles=" N ", IPC=%.*f", s->instructions, cycles, is_3 ? 3 : 6,
         ratio(s->instructions, cycles));
}

static void print_one_core(const struct sample *s, bool is_3, uint32_t core)
{
    if (s->counter_class == COUNTERS_OF_CORE && s->machine->cores > 1)
        (is_3 ? print_core_3 : print_core_2_3)(s);
    if (is_3)
        print_near_memory_3(s, core);
    else if (s->counter_class == COUNTERS_2_3_OF_MEMORY)
        print_near_memory_2_3(s);
    if (s->machine->cores > 1 && (!is_3 || s->counter_class == COUNTERS_OF_CORE))
        print_rate(s, is_3, s->cycles);
}

static void print_all_cores(const struct sample *all, struct sample first, bool is_3)
{
    first.prefix = all->prefix;
    if (all->counter_class == COUNTERS_OF_CORE)
        (is_3 ? print_core_3 : print_core_2_3)(all);
    if (is_3)
        print_far_memory_3(&first);
    else if (all->counter_class == COUNTERS_2_3_OF_MEMORY)
        print_far_memory_2_3(all, first.events);
}

/* Adds a core to the sum, and returns its own. */
static struct sample take_sample(struct vortex_device *device, struct sample *all, uint32_t core)
{
    struct sample s = {all->machine, all->counter_class, path_format("core%u: ", core),
                       .out = all->out};
    all->cycles += s.cycles = vortex_device_counter(device, 0, CSR_mcycle, core);
    all->instructions += s.instructions = vortex_device_counter(device, 0, CSR_minstret, core);
    for (enum event event = NO_EVENT + 1; event < EVENT_COUNT; event++) {
        uint32_t csr = event_csr(device->version, s.counter_class, event);
        s.events[event] = csr ? vortex_device_counter(device, s.counter_class, csr, core) : 0;
        all->events[event] += s.events[event];
    }
    return s;
}

int vortex_device_print_counters(struct vortex_device *device, FILE *stream)
{
    REQUIRE(device && stream);
    bool is_3 = device->version->has_dispatcher,
         has_events = device->settings.profiles && device->version->has_events;
    struct bytes out = {0};
    struct sample all = {&device->settings.machine, has_events ? wanted_counter_class() : 0,
                         .out = &out},
                  first = all;
    uint64_t longest = 0;
    for (uint32_t core = 0; core < all.machine->cores; core++) {
        struct sample own = take_sample(device, &all, core);
        print_one_core(&own, is_3, core);
        longest = MAX(longest, own.cycles);
        if (!core)
            first = own;
    }
    print_all_cores(&all, first, is_3);
    print_rate(&all, is_3, longest);
    fputs(bytes_text(&out), stream);
    bytes_free(&out);
    fflush(stream);
    return 0;
}
