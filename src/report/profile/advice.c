/* Applies the rules of advice, and ranks what they find. */
#include "report/profile/advice.h"

#include "report/profile/kernel.h"

#include <math.h>

static const double LEAST_GAIN = 0.02;
enum { MOST_ADVICE = 20 };

/* Whether it is a source of what Vortex programs are linked with. runtime/runtime.cmake names ours,
 * and Debian's picolibc and libgcc have paths from where they were built. */
static bool is_library(const char *file)
{
    return starts_with(file, "heddle/runtime/") ||
           (starts_with(file, "../") && (strstr(file, "/newlib/") || strstr(file, "/libgcc/")));
}

/* Where a thread's frame and record lie, and when they are read, is the compiler's choice. */
static bool is_for_user_to_change(const struct profile *profile,
                                  const struct instruction *instruction)
{
    return !instruction->stats.count[COUNT_frame_requests] &&
           !is_library(profile->files.at[instruction->file].name);
}

static const char *first_own_file(const struct profile *profile)
{
    EACH (file, profile->files)
        if (!is_library(file->name))
            return file->name;
    return profile->name;
}

void put_factor(double factor, struct bytes *out)
{
    bytes_printf(out, llround(factor * 10) % 10 ? "%.1f" : "%.0f", factor);
}

/* Takes over the place and the wording. Of equal gains, the earlier stays first. */
static void add_advice(json_t *list, const struct breakdown *breakdown, const char *kind,
                       double gain, json_t *place, struct wording *wording)
{
    gain = fmin(gain, 1);
    struct bytes *message = &wording->problem;
    bytes_printf(message, ", %s%.0f%% of %scycles; %s", gain < 0.01 ? "under " : "",
                 fmax(100 * gain, 1), wording->helps_only_model ? "the model's " : "",
                 bytes_text(&wording->remedy));
    gain = wording->helps_only_model ? 0 : gain;
    json_t *advice = json_pack("{ss}", "kind", kind);
    json_object_update_new(advice, place);
    json_put_count(advice, "cycles", (uint64_t)llround(gain * (double)breakdown->usage.cycles));
    json_object_set_new(advice, "share", json_real(gain));
    json_put_text(advice, "message", bytes_text(message));
    bytes_free(message);
    bytes_free(&wording->remedy);

    size_t rank = json_array_size(list);
    while (rank && json_real_at(json_array_get(list, rank - 1), "share") < gain)
        rank--;
    json_array_insert_new(list, rank, advice);
    json_array_remove(list, MOST_ADVICE);
}

/* A problem that another bottleneck hides is still told, with the little that it costs for now. */
static void apply_to_lines(const struct line_rule *rule, const struct breakdown *breakdown,
                           const struct line *lines, const json_t *sources, json_t *list)
{
    struct relief sum = {0};
    double most = 0;
    const struct stats_entry *worst = lines->first;
    for (const struct stats_entry *entry = lines->first; entry < lines->end; entry++) {
        const struct instruction *instruction = instruction_of(breakdown, entry);
        if (!is_for_user_to_change(breakdown->profile, instruction) ||
            (instruction->purpose.builtin && !rule->sees_builtins))
            continue;
        struct relief own = {0};
        rule->relieve(&own, breakdown, instruction);
        relief_add(&sum, &own);
        double size = instruction->stats.count[rule->anchor] ? relief_size(&own, breakdown) : 0;
        worst = size > most ? entry : worst;
        most = fmax(most, size);
    }
    double gain = relief_gain(&sum, breakdown);
    if ((rule->suits ? gain : relief_size(&sum, breakdown)) < LEAST_GAIN)
        return;
    const struct instruction *instruction = instruction_of(breakdown, worst);
    struct wording wording = {0};
    rule->word(breakdown, instruction, &wording);
    json_t *place = place_to_json(breakdown->profile, instruction, sources);
    json_put_count(place, "instruction", worst->instruction);
    add_advice(list, breakdown, rule->kind, gain, place, &wording);
}

static void apply_line_rules(const struct breakdown *breakdown, const struct line *lines,
                             bool spans_lines, const json_t *sources, json_t *list)
{
    static const struct line_rule *const TABLES[] = {access_rules, traffic_rules, compute_rules};
    for (size_t i = 0; i < COUNT_OF(TABLES); i++)
        for (const struct line_rule *rule = TABLES[i]; rule->kind; rule++)
            if (spans_lines ? rule->suits && rule->suits(breakdown) : !rule->suits)
                apply_to_lines(rule, breakdown, lines, sources, list);
}

static void apply_to_kernel(const struct kernel_rule *rule, const struct breakdown *breakdown,
                            json_t *list)
{
    struct wording wording = {0};
    double gain = rule->gain_and_word(breakdown, &wording);
    const char *file = first_own_file(breakdown->profile);
    if (gain >= LEAST_GAIN)
        add_advice(list, breakdown, rule->kind, gain,
                   json_pack("{so si}", "file", json_from_text(file), "line", 0), &wording);
    bytes_free(&wording.problem);
    bytes_free(&wording.remedy);
}

json_t *advice_to_json(const struct breakdown *breakdown, const json_t *sources)
{
    json_t *list = json_array();
    for (struct line line = {0}; breakdown_next_line(breakdown, &line, true);)
        apply_line_rules(breakdown, &line, false, sources, list);
    const struct stats_list *entries = breakdown->entries;
    if (entries->count)
        apply_line_rules(breakdown, &(struct line){entries->at, entries->at + entries->count}, true,
                         sources, list);
    for (const struct kernel_rule *rule = kernel_rules; rule->kind; rule++)
        apply_to_kernel(rule, breakdown, list);
    return list;
}
