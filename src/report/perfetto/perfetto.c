#include "report/perfetto/perfetto.h"

#include <inttypes.h>
#include <stdlib.h>

/* The format calls them threads. */
enum track { LAUNCHES = 2, TRANSFERS, GAPS };

/* How often each byte crosses the memory's bus. The host's side of a transfer is not modelled. */
static const struct {
    const char *name;
    unsigned crossings;
} KINDS[] = {
    [TRANSFER_WRITE] = {"write", 1}, [TRANSFER_READ] = {"read", 1}, [TRANSFER_COPY] = {"copy", 2},
    [TRANSFER_FILL] = {"fill", 1},   [TRANSFER_MAP] = {"map", 0},   [TRANSFER_UNMAP] = {"unmap", 0},
};

/* In microseconds. It is printed from a whole number, so that no slice seems to overlap the next.
 */
static void append_time(struct bytes *out, const char *key, uint64_t nanoseconds)
{
    bytes_printf(out, "\"%s\": %" PRIu64 ".%03" PRIu64 ", ", key, nanoseconds / 1000,
                 nanoseconds % 1000);
}

/* Takes over `members`. */
static void append_event(struct bytes *out, uint64_t start, uint64_t duration, json_t *members)
{
    char *text = json_dumps(members, JSON_EMBED | JSON_REAL_PRECISION(6));
    bytes_append_text(out, ",\n  {\"pid\": 1, ");
    append_time(out, "ts", start);
    if (duration)
        append_time(out, "dur", duration);
    bytes_printf(out, "%s}", text ? text : "");
    out->failed |= !text;
    free(text);
    json_decref(members);
}

/* Without a duration it is a mark. Takes over `arguments`. */
static void add_slice(struct perfetto *trace, enum track track, const char *name, uint64_t duration,
                      json_t *arguments)
{
    append_event(&trace->events, trace->nanoseconds, duration,
                 json_pack("{ss si so so}", "ph", duration ? "X" : "i", "tid", track, "name",
                           json_from_text(name), "args", arguments));
    trace->nanoseconds += duration;
}

/* They hold from now on. */
static void set_counters(struct perfetto *trace, double lane_use, double bytes_per_nanosecond)
{
    append_event(
        &trace->events, trace->nanoseconds, 0,
        json_pack("{ss ss s{sf}}", "ph", "C", "name", "lanes active", "args", "%", 100 * lane_use));
    append_event(&trace->events, trace->nanoseconds, 0,
                 json_pack("{ss ss s{sf}}", "ph", "C", "name", "memory traffic", "args", "GB/s",
                           bytes_per_nanosecond));
}

/* At least 1. */
static uint64_t nanoseconds_of(uint64_t cycles, uint32_t clock_mhz)
{
    return MAX(divide_up(cycles * 1000, MAX(clock_mhz, 1U)), 1U);
}

void perfetto_add_launch(struct perfetto *trace, const json_t *launch, uint32_t clock_mhz)
{
    static const char *const SHOWN[] = {"machine",   "global_size", "group_size", "cycles",
                                        "estimated", "sample",      "completed",  "counters"};
    const json_t *counters = json_object_get(launch, "counters");
    uint64_t duration = nanoseconds_of((uint64_t)json_integer_at(launch, "cycles"), clock_mhz);
    double slots = json_real_at(counters, "warp_instructions") * json_real_at(launch, "lanes");
    set_counters(trace, json_real_at(counters, "lane_instructions") / MAX(slots, 1),
                 json_real_at(counters, "memory_bytes") / (double)duration);
    json_t *arguments = json_object();
    for (size_t i = 0; i < COUNT_OF(SHOWN); i++)
        json_object_set(arguments, SHOWN[i], json_object_get(launch, SHOWN[i]));
    add_slice(trace, LAUNCHES, json_text_at(launch, "kernel"), duration, arguments);
}

void perfetto_add_unchosen(struct perfetto *trace, const char *kernel)
{
    add_slice(trace, LAUNCHES, kernel, 0, json_pack("{sb}", "chosen", false));
}

void perfetto_add_transfer(struct perfetto *trace, const struct launch_record *record)
{
    struct transfer_record transfer;
    if (record->packet.left != sizeof transfer)
        return;
    memcpy(&transfer, record->packet.at, sizeof transfer);
    if (transfer.kind >= COUNT_OF(KINDS))
        return;
    uint64_t traffic = transfer.bytes * KINDS[transfer.kind].crossings,
             cycles = divide_up(traffic, MAX(transfer.bytes_per_cycle, 1U)),
             duration = traffic ? nanoseconds_of(cycles, transfer.clock_mhz) : 0;
    if (duration)
        set_counters(trace, 0, (double)traffic / (double)duration);
    add_slice(trace, TRANSFERS, KINDS[transfer.kind].name, duration,
              json_pack("{so sI sb}", "call", json_from_text(record->kernel), "bytes",
                        (json_int_t)transfer.bytes, "estimated", true));
}

static void name_track(struct bytes *out, enum track track, const char *name)
{
    append_event(out, 0, 0,
                 json_pack("{ss si ss s{ss}}", "ph", "M", "tid", track, "name", "thread_name",
                           "args", "name", name));
}

/* The end of the counters, and a mark for each gap. */
static void append_ending(const struct perfetto *trace, const json_t *gaps, struct bytes *out)
{
    struct perfetto ending = {*out, trace->nanoseconds};
    set_counters(&ending, 0, 0);
    if (json_array_size(gaps))
        name_track(&ending.events, GAPS, "this run is incomplete");
    EACH_ITEM (gap, gaps)
        add_slice(&ending, GAPS, json_string_value(gap), 0, json_object());
    *out = ending.events;
}

void perfetto_write(const struct perfetto *trace, const json_t *gaps, struct bytes *out)
{
    bytes_printf(out,
                 PERFETTO_START "%s},\n \"displayTimeUnit\": \"ns\",\n \"traceEvents\": [\n"
                                "  {\"pid\": 1, \"ph\": \"M\", \"name\": \"process_name\", "
                                "\"args\": {\"name\": \"GPU, in the model's time\"}}",
                 json_array_size(gaps) ? ", \"incomplete\": true" : "");
    name_track(out, LAUNCHES, "launches");
    name_track(out, TRANSFERS, "transfers");
    bytes_append(out, trace->events.data, trace->events.size);
    out->failed |= trace->events.failed;
    append_ending(trace, gaps, out);
    bytes_append_text(out, "]}\n");
}
