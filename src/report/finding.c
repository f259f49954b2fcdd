#include "report/finding.h"

#include "base/bytes.h"

#include <inttypes.h>

static const struct {
    const char *name, *severity;
} KINDS[] = {
    [FINDING_OUT_OF_BOUNDS] = {"out-of-bounds", "error"},
    [FINDING_READ_ONLY] = {"read-only", "error"},
    [FINDING_MISALIGNED] = {"misaligned", "error"},
    [FINDING_UNREACHABLE] = {"illegal-instruction", "error"},
    [FINDING_NOT_UNIFORM] = {"internal-error", "error"},
    [FINDING_TIMEOUT] = {"timeout", "error"},
    [FINDING_INTERRUPTED] = {"interrupted", "warning"},
    [FINDING_REFUSED] = {"out-of-resources", "warning"},
};

static bool is_memory_fault(enum finding_kind kind)
{
    return kind == FINDING_OUT_OF_BOUNDS || kind == FINDING_READ_ONLY || kind == FINDING_MISALIGNED;
}

static bool is_fault(enum finding_kind kind)
{
    return is_memory_fault(kind) || kind == FINDING_UNREACHABLE || kind == FINDING_NOT_UNIFORM;
}

static void describe_surroundings(const struct bad_access *access, struct bytes *out)
{
    enum { NULL_REACH = 1 << 16 };
    if (access->address < NULL_REACH) {
        bytes_append_text(out, ", through a null pointer");
        return;
    }
    if (!access->near_size)
        return;
    bytes_printf(out, ", which is byte %" PRId32 " of ",
                 (int32_t)(access->address - access->near_start));
    if (access->near_argument)
        bytes_printf(out, "'%s'", access->near_argument);
    else
        bytes_printf(out, "the kernel's %s memory", access->space);
    bytes_printf(out, " (%u bytes)", access->near_size);
}

static void describe_fault(const struct finding *finding, struct bytes *out)
{
    const struct bad_access *access = &finding->access;
    const uint32_t *id = finding->work_item;
    bytes_printf(out, "kernel %s, work-item (%u, %u, %u): ", finding->kernel, id[0], id[1], id[2]);
    if (finding->kind == FINDING_UNREACHABLE) {
        bytes_append_text(out, "reached a trap, or code whose behaviour is undefined");
    } else if (finding->kind == FINDING_NOT_UNIFORM) {
        bytes_append_text(out, "a value that the divergence analysis called uniform is not");
    } else {
        bytes_printf(out, "%s%s of %u byte%s at %s address 0x%08x",
                     finding->kind == FINDING_OUT_OF_BOUNDS ? "out-of-bounds "
                     : finding->kind == FINDING_MISALIGNED  ? "misaligned "
                                                            : "",
                     access->verb, access->size, access->size == 1 ? "" : "s", access->space,
                     access->address);
        if (finding->kind == FINDING_READ_ONLY)
            bytes_append_text(out, ", which is constant memory");
        else
            describe_surroundings(access, out);
    }
}

static void describe(const struct finding *finding, struct bytes *out)
{
    if (is_fault(finding->kind)) {
        describe_fault(finding, out);
    } else if (finding->kind == FINDING_REFUSED) {
        bytes_printf(out, "kernel %s was not launched: %s", finding->kernel, finding->reason);
    } else {
        /* In whole numbers, which no locale changes. */
        uint64_t tenths = (uint64_t)(finding->seconds * 10);
        bytes_printf(out,
                     "kernel %s %s after %" PRIu64 ".%" PRIu64 " s, with %" PRIu64 " of %" PRIu64
                     " groups done",
                     finding->kernel,
                     finding->kind == FINDING_TIMEOUT ? "timed out" : "was interrupted",
                     tenths / 10, tenths % 10, finding->groups_done, finding->groups);
    }
}

static void add_location(json_t *locations, const struct finding *finding, struct location location)
{
    size_t index;
    json_t *known;
    json_array_foreach (locations, index, known)
        if (json_integer_at(known, "line") == location.line &&
            same_text(json_text_at(known, "file"), location.file))
            return;
    char *text = finding->quote(finding->context, location);
    json_array_append_new(
        locations, json_pack("{so sI sI so*}", "file", json_from_text(location.file), "line",
                             (json_int_t)location.line, "column", (json_int_t)location.column,
                             "text", text ? json_from_text(text) : NULL));
    free(text);
}

static json_t *warps_to_json(const struct finding *finding)
{
    json_t *warps = json_array();
    EACH (span, finding->warps)
        json_array_append_new(
            warps, json_pack("{so sI so sI sI sb}", "file", json_from_text(span->location.file),
                             "line", (json_int_t)span->location.line, "group",
                             json_from_point(span->group), "first_warp", (json_int_t)span->first,
                             "last_warp", (json_int_t)span->last, "at_barrier", span->at_barrier));
    return warps;
}

json_t *finding_to_json(const struct finding *finding)
{
    json_t *locations = json_array();
    if (!finding->warps.count)
        add_location(locations, finding, finding->location);
    EACH (span, finding->warps)
        add_location(locations, finding, span->location);

    struct bytes message = {0};
    describe(finding, &message);
    json_t *json =
        json_pack("{ss ss so so so}", "kind", KINDS[finding->kind].name, "severity",
                  KINDS[finding->kind].severity, "message", json_from_text(bytes_text(&message)),
                  "kernel", json_from_text(finding->kernel), "locations", locations);
    bytes_free(&message);

    if (is_fault(finding->kind))
        json_object_set_new(json, "work_item", json_from_point(finding->work_item));
    if (is_memory_fault(finding->kind))
        json_object_set_new(json, "address", json_integer(finding->access.address));
    if (finding->kind == FINDING_TIMEOUT || finding->kind == FINDING_INTERRUPTED) {
        json_object_set_new(json, "seconds", json_real(finding->seconds));
        json_object_set_new(json, "groups_done", json_integer((json_int_t)finding->groups_done));
        json_object_set_new(json, "groups", json_integer((json_int_t)finding->groups));
        json_object_set_new(json, "warps", warps_to_json(finding));
    }
    return json;
}
