#include "report/diff/lines.h"

#include "report/profile/entry.h"

#include <ctype.h>
#include <stdlib.h>

/* Past MOST_CELLS for the table of a longest common subsequence, lines are just paired in order. */
enum { LONGEST_PARAGRAPH = 12, MOST_CELLS = 1 << 24 };

void diff_add_figures(json_t *sum, json_t *entry)
{
    static const char *const AMOUNTS[] = {"cycles", "warp_cycles"}, *const LISTS[] = {"stalls",
                                                                                      "counters"};
    for (size_t i = 0; i < COUNT_OF(AMOUNTS); i++)
        if (json_object_get(entry, AMOUNTS[i]))
            json_add_real(sum, AMOUNTS[i], json_real_at(entry, AMOUNTS[i]));
    for (size_t i = 0; i < COUNT_OF(LISTS); i++)
        EACH_MEMBER (name, amount, json_object_get(entry, LISTS[i]))
            json_add_real(json_member(sum, LISTS[i]), name, json_number_value(amount));
}

static json_t *member_for(json_t *object, json_int_t number, const char *name)
{
    struct bytes key = {0};
    bytes_printf(&key, "%lld %s", number, name);
    json_t *member = json_member(object, bytes_text(&key));
    bytes_free(&key);
    return member;
}

/* Each member has a file's `first` line that ran, and the figures of all its `lines` that did. Two
 * programs may each have a file of one name. */
static json_t *sum_files(const json_t *kernel)
{
    json_t *files = json_object();
    EACH_IN (entry, kernel, "entries")
        EACH_IN (line, entry, "lines") {
            json_t *file =
                member_for(files, json_integer_at(line, "source"), json_text_at(line, "file"));
            if (!json_object_get(file, "first"))
                json_object_set(file, "first", line);
            json_t *sum = member_for(json_member(file, "lines"), json_integer_at(line, "line"), "");
            json_object_set(sum, "line", json_object_get(line, "line"));
            diff_add_figures(sum, line);
        }
    return files;
}

/* FNV-1a. */
static uint64_t digest_of_line(const struct diff_line *line)
{
    uint64_t digest = UINT64_C(0xcbf29ce484222325) + (line->text ? 0 : ~(uint64_t)line->number);
    const char *text = line->text ? line->text : line->number ? line->file : "";
    for (const char *c = text; *c && *c != '\n'; c++)
        if (!isspace((unsigned char)*c))
            digest = (digest ^ (unsigned char)*c) * UINT64_C(0x100000001b3);
    return digest;
}

static bool is_blank(const char *line)
{
    return strspn(line, " \t\r") == strcspn(line, "\n");
}

static const char *next_line(const char *line)
{
    const char *end = line ? strchr(line, '\n') : NULL;
    return end && end[1] ? end + 1 : NULL;
}

typedef __typeof__(((struct diff_lines *)0)->lines[0]) line_list;

static bool push_line(line_list *lines, struct diff_line line)
{
    line.digest = digest_of_line(&line);
    return ARRAY_PUSH(*lines, line);
}

/* Moves `at` on to a line that ran, and lists those before it. Before a file's first, those are the
 * rest of its paragraph. */
static bool list_cold_lines(line_list *lines, struct diff_line *at, json_int_t end, bool is_first)
{
    uint32_t start = lines->count;
    for (; at->text && at->number < end; at->number++, at->text = next_line(at->text))
        if (is_first && (is_blank(at->text) || end - at->number > LONGEST_PARAGRAPH))
            lines->count = start;
        else if (!push_line(lines, *at))
            return false;
    return true;
}

static int by_number(const void *a, const void *b)
{
    json_int_t left = ((const struct diff_line *)a)->number,
               right = ((const struct diff_line *)b)->number;
    return (left > right) - (left < right);
}

static bool list_file(line_list *lines, json_t *file, const json_t *sources)
{
    const json_t *first = json_object_get(file, "first");
    struct diff_line at = {json_text_at(first, "file"), source_of_entry(first, sources), 1};
    line_list ran = {0};
    bool has_room = true;
    EACH_MEMBER (key, figures, json_object_get(file, "lines"))
        has_room &= ARRAY_PUSH(
            ran, (struct diff_line){at.file, NULL, json_integer_at(figures, "line"), figures});
    if (ran.count)
        qsort(ran.at, ran.count, sizeof *ran.at, by_number);
    EACH (line, ran) {
        has_room &= list_cold_lines(lines, &at, line->number, at.number == 1);
        if (line->number == at.number) {
            line->text = at.text;
            at = (struct diff_line){at.file, next_line(at.text), at.number + 1};
        }
        has_room &= push_line(lines, *line);
    }
    ARRAY_FREE(ran);
    return has_room;
}

/* Takes each side on to its end, in pairs. On the longer side, a line that did not run stands alone
 * and not beside one that did, so that a new comment does not part an edited line from its twin. */
static bool pair_until(struct diff_lines *match, uint32_t at[2], uint32_t old_end, uint32_t new_end)
{
    while (at[0] < old_end || at[1] < new_end) {
        uint32_t left[] = {old_end - at[0], new_end - at[1]};
        struct diff_row row = {{left[0] ? &match->lines[0].at[at[0]] : NULL,
                                left[1] ? &match->lines[1].at[at[1]] : NULL}};
        bool longer = left[1] > left[0];
        if (left[0] != left[1] && left[!longer] && !row.sides[longer]->figures &&
            row.sides[!longer]->figures)
            row.sides[!longer] = NULL;
        for (int side = 0; side < 2; side++)
            at[side] += row.sides[side] != NULL;
        if (!ARRAY_PUSH(match->rows, row))
            return false;
    }
    return true;
}

static bool are_equal(const struct diff_lines *match, uint32_t old, uint32_t new)
{
    return match->lines[0].at[old].digest == match->lines[1].at[new].digest;
}

/* Of the lines from `start` to before `end`. A cell has the length of the longest subsequence that
 * the two have in common from there on. NULL if it would be too large. */
static uint16_t *make_table(const struct diff_lines *match, uint32_t start, const uint32_t end[2])
{
    size_t rows = end[0] - start + 1, columns = end[1] - start + 1;
    uint16_t *table = rows * columns <= MOST_CELLS ? calloc(rows * columns, sizeof *table) : NULL;
    for (uint32_t old = end[0]; table && old-- > start;)
        for (uint32_t new = end[1]; new --> start;) {
            uint16_t *cell = &table[(old - start) * columns + new - start];
            *cell =
                are_equal(match, old, new) ? cell[columns + 1] + 1 : MAX(cell[columns], cell[1]);
        }
    return table;
}

static bool pair_common(struct diff_lines *match, uint32_t at[2], const uint32_t end[2])
{
    uint32_t start = at[0];
    uint16_t *table = make_table(match, start, end);
    size_t columns = end[1] - start + 1;
    bool has_room = true;
    for (uint32_t old = start, new = start; table &&old < end[0] && new < end[1];) {
        const uint16_t *cell = &table[(old - start) * columns + new - start];
        if (are_equal(match, old, new)) {
            has_room &= pair_until(match, at, old, new) && pair_until(match, at, old + 1, new + 1);
            old++;
            new ++;
        } else if (cell[columns] >= cell[1]) {
            old++;
        } else {
            new ++;
        }
    }
    free(table);
    return has_room && pair_until(match, at, end[0], end[1]);
}

/* What the two start and end with needs no table. */
static bool pair_lines(struct diff_lines *match)
{
    uint32_t start = 0, end[] = {match->lines[0].count, match->lines[1].count}, at[2] = {0};
    while (start < MIN(end[0], end[1]) && are_equal(match, start, start))
        start++;
    for (; start < MIN(end[0], end[1]) && are_equal(match, end[0] - 1, end[1] - 1); end[1]--)
        end[0]--;
    return pair_until(match, at, start, start) && pair_common(match, at, end) &&
           pair_until(match, at, match->lines[0].count, match->lines[1].count);
}

bool diff_lines_match(struct diff_lines *match, const json_t *old, const json_t *new)
{
    *match = (struct diff_lines){{sum_files(old), sum_files(new)}};
    for (int side = 0; side < 2; side++)
        EACH_MEMBER (key, file, match->files[side])
            if (!list_file(&match->lines[side], file, json_object_get(side ? new : old, "sources")))
                return false;
    return pair_lines(match);
}

void diff_lines_free(struct diff_lines *match)
{
    for (int side = 0; side < 2; side++) {
        json_decref(match->files[side]);
        ARRAY_FREE(match->lines[side]);
    }
    ARRAY_FREE(match->rows);
}
