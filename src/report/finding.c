#include "report/finding.h"

static const enum finding_kind CAUSES[CAUSE_COUNT] = {
    [CAUSE_OUT_OF_BOUNDS] = FINDING_OUT_OF_BOUNDS,
    [CAUSE_BAD_SUBSCRIPT] = FINDING_OUT_OF_BOUNDS,
    [CAUSE_MISALIGNED] = FINDING_MISALIGNED,
    [CAUSE_FORBIDDEN] = FINDING_READ_ONLY,
    [CAUSE_RACE] = FINDING_DATA_RACE,
    [CAUSE_UNDEFINED_BRANCH] = FINDING_UNINITIALIZED,
    [CAUSE_UNDEFINED_ADDRESS] = FINDING_UNINITIALIZED,
    [CAUSE_UNDEFINED_STORE] = FINDING_UNINITIALIZED,
    [CAUSE_UNDEFINED_PART] = FINDING_UNINITIALIZED,
    [CAUSE_UNDEFINED_PRINT] = FINDING_UNINITIALIZED,
    [CAUSE_UNDEFINED_COPY] = FINDING_UNINITIALIZED,
    [CAUSE_MISSED_COLLECTIVE] = FINDING_BARRIER_DIVERGENCE,
    [CAUSE_MISSED_BY_LANES] = FINDING_BARRIER_DIVERGENCE,
    [CAUSE_UNEQUAL_ARGUMENTS] = FINDING_BARRIER_DIVERGENCE,
    [CAUSE_UNWAITED_COPY] = FINDING_ASYNC_COPY,
    [CAUSE_BAD_EVENT] = FINDING_ASYNC_COPY,
    [CAUSE_OUTSIDE_IMAGE] = FINDING_OUT_OF_BOUNDS,
    [CAUSE_IMAGE_FUNCTION] = FINDING_IMAGE_MISUSE,
    [CAUSE_IMAGE_SAMPLER] = FINDING_IMAGE_MISUSE,
    [CAUSE_ALIASED] = FINDING_API_MISUSE,
    [CAUSE_OPEN_RESULT] = FINDING_UNDEFINED_RESULT,
    [CAUSE_UNCHECKED] = FINDING_INTERNAL_ERROR,
};

const char *const race_kind_names[RACE_KIND_COUNT] = {[RACE_BETWEEN_GROUPS] = "between-groups",
                                                      [RACE_IN_GROUP] = "within-group",
                                                      [RACE_WEAK_BARRIER] = "barrier-flag",
                                                      [RACE_IN_WARP] = "within-warp",
                                                      [RACE_BESIDE_ATOMICS] = "beside-atomics",
                                                      [RACE_WITHOUT_ACQUIRE] = "missing-fence",
                                                      [RACE_WITH_DMA] = "with-dma"};

static bool is_same_line(struct location a, struct location b)
{
    return a.file && b.file && a.line == b.line && same_text(a.file, b.file);
}

void finding_notes_add(struct finding_notes *notes, enum note_kind kind, struct location location)
{
    enum { MOST_OF_A_KIND = 4, MOST_LINES = 8 };
    unsigned alike = 0;
    for (const struct finding_note *note = notes->at; note < notes->at + notes->count; note++) {
        if (note->kind == kind && is_same_line(note->location, location))
            return;
        alike += note->kind == kind;
    }
    if (alike < (kind >= NOTE_RACES_TOO ? MOST_LINES : MOST_OF_A_KIND) &&
        notes->count < COUNT_OF(notes->at))
        notes->at[notes->count++] = (struct finding_note){kind, location};
}

static bool continues(const struct warp_span *span, const struct accessor *warp, bool at_barrier)
{
    const struct accessor *first = &span->first;
    return span->last + 1 == warp->site.warp && span->at_barrier == at_barrier &&
           first->site.core == warp->site.core && first->site.pc == warp->site.pc &&
           first->site.lanes == warp->site.lanes && first->location.line == warp->location.line &&
           first->location.file == warp->location.file &&
           memcmp(first->group, warp->group, sizeof first->group) == 0;
}

void finding_add_warp(struct finding *finding, struct accessor warp, bool at_barrier)
{
    uint32_t count = finding->warps.count;
    if (count && continues(&finding->warps.at[count - 1], &warp, at_barrier))
        finding->warps.at[count - 1].last++;
    else
        (void)ARRAY_PUSH(finding->warps, (struct warp_span){warp, warp.site.warp, at_barrier});
}

json_t *location_to_json(struct location location, char *text, const char *origin)
{
    json_t *json = json_pack("{so sI sI so* ss*}", "file", json_from_text(location.file), "line",
                             (json_int_t)location.line, "column", (json_int_t)location.column,
                             "text", text ? json_from_text(text) : NULL, "origin", origin);
    free(text);
    return json;
}

const char *location_path(const json_t *place)
{
    return json_text_at(place, json_object_get(place, "path") ? "path" : "file");
}

static json_t *place_of(const struct finding *finding, struct location location)
{
    struct quoter quoter = finding->quoter;
    return location_to_json(location, quoter.quote ? quoter.quote(quoter.context, location) : NULL,
                            quoter.origin ? quoter.origin(quoter.context, location) : NULL);
}

typedef void wording(const struct finding *finding, struct bytes *out);

static json_t *with_message(json_t *json, const struct finding *finding, wording *describe)
{
    struct bytes message = {0};
    describe(finding, &message);
    json_put_text(json, "message", bytes_text(&message));
    bytes_free(&message);
    return json;
}

static void add_related(json_t *notes, const struct finding *finding, enum note_kind kind)
{
    for (unsigned i = 0; finding->notes && i < finding->notes->count; i++) {
        struct location location = finding->notes->at[i].location;
        bool is_told =
            kind >= NOTE_RACES_TOO && (is_same_line(location, finding->accessor.location) ||
                                       is_same_line(location, finding->other.location));
        if (finding->notes->at[i].kind != kind || is_told)
            continue;
        json_t *note = place_of(finding, location);
        json_put_text(note, "message", note_message(kind));
        json_array_append_new(notes, note);
    }
}

static json_t *notes_of(const struct finding *finding)
{
    json_t *notes = json_array();
    bool is_at_barrier = finding->race == RACE_WEAK_BARRIER;
    if (is_at_barrier)
        json_array_append_new(notes, with_message(place_of(finding, finding->accessor.location),
                                                  finding, finding_describe_own));
    if (finding->other.location.file && finding->cause != CAUSE_UNEQUAL_ARGUMENTS)
        json_array_append_new(notes, with_message(place_of(finding, finding->other.location),
                                                  finding, finding_describe_other));
    if (finding->origin.location.file && !is_at_barrier)
        json_array_append_new(notes, with_message(place_of(finding, finding->origin.location),
                                                  finding, finding_describe_origin));
    const enum note_kind order[] = {NOTE_RACES_TOO, NOTE_USED_TOO, NOTE_BARRIER_BEFORE,
                                    NOTE_BARRIER_AFTER};
    for (size_t i = 0; i < COUNT_OF(order); i++)
        add_related(notes, finding, order[i]);
    return notes;
}

static void add_site(json_t *json, const struct isa *isa, const struct site *site)
{
    json_put_text(json, "function", site->function);
    json_put_count(json, "pc", site->pc);
    json_put_count(json, isa->core_key, site->core);
    json_t *lanes = isa->has_lane_masks ? json_array() : NULL;
    EACH_LANE (lane, site->lanes)
        json_array_append_new(lanes, json_integer((json_int_t)lane));
    json_object_set_new(json, "lanes", lanes);
    if (!same_text(isa->warp_word, "warp"))
        json_put_count(json, isa->warp_word, site->warp);
}

static json_t *with_accessor(json_t *json, const struct finding *finding,
                             const struct accessor *accessor)
{
    if (!finding->isa->has_work_items) {
        add_site(json, finding->isa, &accessor->site);
        json_put_count(json, "warp", accessor->site.warp);
        if (accessor->has_local_index) {
            json_object_set_new(json, "group", json_from_point(accessor->group));
            json_put_count(json, "local_index", accessor->work_item[0]);
        }
        return json;
    }
    if (accessor->is_unknown)
        return json;
    if (accessor->has_local_index)
        json_put_count(json, "local_index", accessor->work_item[0]);
    else if (!accessor->is_group)
        json_object_set_new(json, "work_item", json_from_point(accessor->work_item));
    if (finding->cause || accessor->has_local_index)
        json_object_set_new(json, "group", json_from_point(accessor->group));
    return json;
}

static void add_location_once(json_t *locations, const struct finding *finding,
                              struct location location)
{
    EACH_ITEM (known, locations)
        if (json_integer_at(known, "line") == location.line &&
            same_text(json_text_at(known, "file"), location.file))
            return;
    json_array_append_new(locations, place_of(finding, location));
}

static json_t *span_to_json(const struct isa *isa, const struct warp_span *span)
{
    const struct accessor *first = &span->first;
    json_t *json =
        json_pack("{so sI sI sI sb}", "file", json_from_text(first->location.file), "line",
                  (json_int_t)first->location.line, "first_warp", (json_int_t)first->site.warp,
                  "last_warp", (json_int_t)span->last, "at_barrier", span->at_barrier);
    if (isa->has_work_items)
        json_object_set_new(json, "group", json_from_point(first->group));
    else
        add_site(json, isa, &first->site);
    return json;
}

/* Running warps come first: they are what the others wait for. */
static void add_warps(json_t *json, const struct finding *finding)
{
    json_t *warps = json_array();
    for (int waiting = 0; waiting <= 1; waiting++)
        EACH (span, finding->warps)
            if (span->at_barrier == waiting) {
                add_location_once(json_object_get(json, "locations"), finding,
                                  span->first.location);
                json_array_append_new(warps, span_to_json(finding->isa, span));
            }
    json_object_set_new(json, "warps", warps);
}

static json_t *object_to_json(const struct finding *finding, bool is_accessed)
{
    const struct finding_object *object = &finding->object;
    json_t *json =
        json_pack("{so* ss}", "name", object_has_name(object) ? json_from_text(object->name) : NULL,
                  "space", object->space);
    if (is_accessed) {
        json_object_set_new(json, "size", json_integer(object->size));
        json_object_set_new(json, "offset", json_integer(object_offset(object, finding->address)));
    }
    if (is_accessed && object_is_array(object))
        json_object_set_new(json, "index", json_integer(object_index(object, finding->address)));
    return json;
}

static void add_cause(json_t *json, const struct finding *finding)
{
    bool is_access = finding->cause <= CAUSE_RACE &&
                     !(finding->cause == CAUSE_BAD_SUBSCRIPT && !finding->address);
    json_put_text(json, "cause", finding->cause_name);
    json_put_count(json, "count", finding->count);
    json_object_set_new(json, "notes", notes_of(finding));
    if (is_access)
        json_put_count(json, "address", finding->address);
    if (finding->object.space)
        json_object_set_new(json, "object", object_to_json(finding, is_access));
    if (finding->cause != CAUSE_RACE)
        return;
    json_array_append_new(json_object_get(json, "locations"),
                          place_of(finding, finding->other.location));
    if (finding->race == RACE_WEAK_BARRIER)
        json_array_insert_new(json_object_get(json, "locations"), 0,
                              place_of(finding, finding->origin.location));
    json_put_text(json, "race", race_kind_names[finding->race]);
    json_object_set_new(json, "other", with_accessor(json_object(), finding, &finding->other));
}

static void add_stated(json_t *json, const struct finding *finding)
{
    enum finding_kind kind = finding->kind;
    bool is_stop = kind == FINDING_TIMEOUT || kind == FINDING_INTERRUPTED;
    if (kind <= FINDING_MISALIGNED)
        json_put_count(json, "address", finding->address);
    if (kind == FINDING_FAILURE)
        json_object_set_new(json, "exit_code", json_integer(finding->exit_code));
    if (is_stop || kind == FINDING_WATCHDOG)
        json_object_set_new(json, "seconds", json_real(finding->seconds));
    if (finding->groups) {
        json_put_count(json, "groups_done", finding->groups_done);
        json_put_count(json, "groups", finding->groups);
    }
    if (is_stop || kind == FINDING_DEADLOCK)
        add_warps(json, finding);
    if (finding->call)
        json_object_update_new(json, json_pack("{si ss ss*}", "count", 1, "call", finding->call,
                                               "error", finding->error));
    if (finding->origin.location.file)
        json_object_set_new(json, "notes", notes_of(finding));
}

json_t *finding_to_json(const struct finding *finding)
{
    enum finding_kind kind = finding->cause ? CAUSES[finding->cause] : finding->kind;
    bool is_warning =
        finding->severity || finding_kinds[kind].severity || finding->cause == CAUSE_UNDEFINED_COPY;
    bool has_place = !finding->warps.count || finding_has_accessor(finding);
    json_t *json = json_pack("{ss ss sn so s[o*]}", "kind", finding_kinds[kind].name, "severity",
                             is_warning ? "warning" : "error", "message", "kernel",
                             json_from_text(finding->kernel), "locations",
                             has_place ? place_of(finding, finding->accessor.location) : NULL);
    (finding->cause ? add_cause : add_stated)(json, finding);
    if (finding_has_accessor(finding))
        with_accessor(json, finding, &finding->accessor);
    json_put_text(json, "instruction", finding->accessor.site.instruction);
    if (finding->code_address)
        json_put_count(json, "code_address", finding->code_address);
    return with_message(json, finding, finding_describe);
}
