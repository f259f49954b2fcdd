/* The points that a place stands for: LINE, FILE:LINE, FUNCTION or *ADDRESS. */
#include "base/text.h"
#include "tools/debug/state.h"

#include <ctype.h>
#include <stdio.h>

struct line_place {
    char file[LONGEST_TEXT]; /* empty for the file of the kernel, or of main */
    uint64_t line;
};

static bool read_line(const char *place, struct line_place *read)
{
    const char *colon = strrchr(place, ':');
    snprintf(read->file, sizeof read->file, "%.*s", colon ? (int)(colon - place) : 0, place);
    return text_to_count(colon ? colon + 1 : place, &read->line) && read->line - 1 < UINT32_MAX;
}

static bool read_address(const char *place, uint64_t *address)
{
    char *end;
    *address = strtoull(place + (place[0] == '*'), &end, 0);
    return place[0] == '*' && end > place + 1 && !*end;
}

bool place_is_valid(const char *place, struct diag *diag)
{
    bool is_name = place[0] && !isdigit((unsigned char)place[0]) && !strpbrk(place, " *") &&
                   (!strchr(place, ':') || strstr(place, "::"));
    return is_name || read_line(place, &(struct line_place){0}) ||
           read_address(place, &(uint64_t){0}) ||
           FAIL(diag, "'%s' is no place; give LINE, FILE:LINE, FUNCTION or *ADDRESS", place);
}

static int by_point(const void *wanted, const void *statement)
{
    uint32_t left = *(const uint32_t *)wanted, right = ((const struct statement *)statement)->point;
    return (left > right) - (left < right);
}

const struct statement *statement_at(struct debugger *d, uint32_t point)
{
    const statement_list *all = d->inspector->statements(d->gpu);
    return all->count ? bsearch(&point, all->at, all->count, sizeof *all->at, by_point) : NULL;
}

static struct call_frame frame_at(struct debugger *d, struct warp_view warp, uint32_t point)
{
    warp.point = point;
    return find_frames(d, &warp, 0) ? d->frames.at[0] : (struct call_frame){0};
}

/* Empty if there is none, which then stands for every file. */
static const char *main_file(struct debugger *d, const struct warp_view *warp)
{
    const char *const names[] = {d->gpu->job.name, "main", "kernel_main"};
    point_list starts = {0};
    for (size_t i = 0; d->inspector->find_function && i < COUNT_OF(names) && !starts.count; i++)
        d->inspector->find_function(d->gpu, names[i], &starts);
    const char *file = starts.count ? frame_at(d, *warp, starts.at[0]).location.file : NULL;
    ARRAY_FREE(starts);
    return file ? file : "";
}

/* Folders at the start may be left out. */
static bool is_in_file(const struct statement *statement, const char *file)
{
    const char *path = statement->location.file;
    return !file[0] || same_text(path, file) ||
           (ends_with(path, file) && path[strlen(path) - strlen(file) - 1] == '/');
}

/* A line without code stands for the next that has some, if that is in the same function or starts
 * one just after it. Any other may belong to another kernel. */
static uint64_t line_with_code(struct debugger *d, const struct warp_view *warp, const char *file,
                               uint64_t line)
{
    const struct statement *before = NULL, *after = NULL;
    EACH (each, *d->inspector->statements(d->gpu)) {
        uint32_t own = is_in_file(each, file) ? each->location.line : 0;
        after = own >= line && (!after || own < after->location.line) ? each : after;
        before = own && own < line && (!before || own > before->location.line) ? each : before;
    }
    if (!after || after->location.line == line)
        return line;
    const char *first = before ? frame_at(d, *warp, before->point).function : NULL,
               *second = frame_at(d, *warp, after->point).function;
    bool is_within = first && second && same_text(first, second);
    bool may_end_another = !before || before->location.line + 1 < line;
    return is_within || after->location.line - line <= (may_end_another ? 1 : 2)
               ? after->location.line
               : line;
}

static void find_line(struct debugger *d, const struct warp_view *warp,
                      const struct line_place *place, point_list *points)
{
    uint32_t point;
    if (!d->inspector->statements) {
        struct statement own = {.location.file = d->gpu->job.name};
        if (is_in_file(&own, place->file) &&
            d->inspector->find_line(d->gpu, (uint32_t)place->line, &point))
            (void)ARRAY_PUSH(*points, point);
        return;
    }
    const char *file = place->file[0] ? place->file : main_file(d, warp);
    uint64_t line = line_with_code(d, warp, file, place->line);
    EACH (each, *d->inspector->statements(d->gpu))
        if (each->location.line == line && is_in_file(each, file))
            (void)ARRAY_PUSH(*points, each->point);
}

void place_find(struct debugger *d, const struct warp_view *warp, const char *place,
                point_list *points)
{
    struct line_place line;
    uint64_t address;
    if (read_address(place, &address)) {
        if (d->inspector->disassemble)
            (void)ARRAY_PUSH(*points, (uint32_t)address);
    } else if (read_line(place, &line)) {
        find_line(d, warp, &line, points);
    } else if (d->inspector->find_function) {
        d->inspector->find_function(d->gpu, place, points);
    } else if (same_text(place, d->gpu->job.name)) {
        find_line(d, warp, &(struct line_place){.line = 1}, points);
    }
}
