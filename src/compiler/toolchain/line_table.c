#include "compiler/toolchain/line_table.h"

#include "base/input.h"
#include "base/text.h"

bool string_split(struct string *string, const char *text)
{
    text_normalize(text, &string->plain);
    const char *start = bytes_text(&string->plain);
    for (const char *line = start; line; line = text_find_line(line, 2))
        if (!ARRAY_PUSH(string->starts, (uint32_t)(line - start)))
            return false;
    return !string->plain.failed;
}

void string_free(struct string *string)
{
    bytes_free(&string->name);
    bytes_free(&string->text);
    bytes_free(&string->plain);
    ARRAY_FREE(string->starts);
    directives_free(&string->directives);
}

static const char *line_of(const struct string *string, uint32_t index)
{
    return bytes_text(&string->plain) + string->starts.at[index];
}

static size_t line_length(const char *line)
{
    return strcspn(line, "\n");
}

/* The debug lines of an executable have no "./". */
static int compare_files(const char *a, const char *b)
{
    while (starts_with(a, "./"))
        a += 2;
    while (starts_with(b, "./"))
        b += 2;
    return strcmp(a, b);
}

static int compare_place(const struct row *row, const char *file, uint32_t number)
{
    const char *own = bytes_text(&row->span->file);
    int order = own == file ? 0 : compare_files(own, file);
    return order ? order : (row->number > number) - (row->number < number);
}

/* Of rows at one place, the one to quote comes first. */
static int in_order(const void *a, const void *b)
{
    const struct row *left = a, *right = b;
    int order = compare_place(left, bytes_text(&right->span->file), right->number);
    if (!order)
        order = (int)left->kind - (int)right->kind;
    return order ? order
                 : (left->span->rank < right->span->rank) - (left->span->rank > right->span->rank);
}

static struct row row_of(const struct sources *sources, struct span *span, uint32_t index)
{
    const char *text = line_of(&sources->strings.at[span->string], span->first + index);
    const char *word = text + strspn(text, " \t");
    return (struct row){span, text, span->number + index,
                        !*word || *word == '\n'                   ? ROW_BLANK
                        : *word == '#' || starts_with(word, "//") ? ROW_ASIDE
                                                                  : ROW_CODE};
}

bool line_table_sort(struct sources *sources)
{
    if (sources->rows.count)
        return true;
    uint64_t count = 0;
    EACH (span, sources->spans)
        count += span->count;
    if (!ARRAY_RESERVE(sources->rows, count))
        return false;
    EACH (span, sources->spans)
        for (uint32_t i = 0; span->file.size && i < span->count; i++)
            sources->rows.at[sources->rows.count++] = row_of(sources, span, i);
    if (sources->rows.count)
        qsort(sources->rows.at, sources->rows.count, sizeof *sources->rows.at, in_order);
    return true;
}

/* Within a string only code matters. Between strings, a macro can make the same code another. */
static bool clash(const struct row *a, const struct row *b)
{
    size_t length = line_length(a->text);
    unsigned ignored = a->span->string == b->span->string ? ROW_ASIDE : ROW_BLANK;
    return a->span->rank != b->span->rank && MAX(a->kind, b->kind) < ignored &&
           (length != line_length(b->text) || memcmp(a->text, b->text, length) != 0);
}

bool line_table_mark_clashes(struct sources *sources)
{
    if (!line_table_sort(sources))
        return false;
    const struct row *first = sources->rows.at;
    EACH (row, sources->rows) {
        if (compare_place(first, bytes_text(&row->span->file), row->number) != 0)
            first = row;
        row->span->clashes |= clash(first, row);
    }
    ARRAY_FREE(sources->rows);
    return true;
}

static bool is_in_file(const struct sources *sources, const struct row *row, const char *file)
{
    return row < sources->rows.at + sources->rows.count &&
           compare_files(bytes_text(&row->span->file), file) == 0;
}

const struct row *line_table_file_end(const struct sources *sources, const struct row *row)
{
    const char *file = bytes_text(&row->span->file);
    while (is_in_file(sources, row, file))
        row++;
    return row;
}

void line_table_print(const struct sources *sources, const struct row *row, struct bytes *out)
{
    enum { MOST_MISSING = 1 << 20 }; /* since a directive can give any number */
    const struct row *start = row, *end = line_table_file_end(sources, row);
    uint32_t line = 1, printed = 0;
    for (; row < end && row->number <= (uint64_t)(row - start) + MOST_MISSING; row++) {
        if (row->number == printed)
            continue;
        for (; line < row->number; line++)
            bytes_append_text(out, "\n");
        bytes_append(out, row->text, line_length(row->text));
        printed = line;
    }
    if (printed && strchr(row[-1].text, '\n'))
        bytes_append_text(out, "\n");
}

/* The first row of that file from that number on, or NULL. */
static const struct row *find_row(struct sources *sources, const char *file, uint32_t number)
{
    if (!line_table_sort(sources) || !sources->rows.count)
        return NULL;
    uint32_t low = 0, high = sources->rows.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (compare_place(&sources->rows.at[middle], file, number) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return is_in_file(sources, &sources->rows.at[low], file) ? &sources->rows.at[low] : NULL;
}

/* NULL if there is no such file, or if a directive may have made up its name. */
static const struct string *disk_file(struct sources *sources, const char *name)
{
    if (sources->has_unknown_file || find_row(sources, name, 0))
        return NULL;
    EACH (file, sources->disk_files)
        if (compare_files(bytes_text(&file->name), name) == 0)
            return file->starts.count ? file : NULL;
    if (sources->is_sealed)
        return NULL;
    struct string file = {0};
    struct bytes text = {0};
    bytes_append_text(&file.name, name);
    bool is_whole = !input_read_to_quote(name, &text) || string_split(&file, bytes_text(&text));
    bytes_free(&text);
    if (is_whole && !file.name.failed && ARRAY_PUSH(sources->disk_files, file))
        return disk_file(sources, name);
    string_free(&file);
    return NULL;
}

bool source_text(const struct source *source, const char *file, struct bytes *out)
{
    struct sources *sources = source->all;
    if (!sources && source->text && same_text(file, source->name)) {
        text_normalize(source->text, out);
        return true;
    }
    if (!sources)
        return input_read_to_quote(file, out);
    pthread_mutex_lock(&sources->lock);
    const struct row *row = find_row(sources, file, 0);
    const struct string *read = disk_file(sources, file);
    if (row)
        line_table_print(sources, row, out);
    else if (read)
        bytes_append_text(out, bytes_text(&read->plain));
    pthread_mutex_unlock(&sources->lock);
    return row || read;
}

static const char *find_line(struct sources *sources, const char *file, uint32_t number)
{
    pthread_mutex_lock(&sources->lock);
    const struct row *row = find_row(sources, file, number);
    const struct string *read = disk_file(sources, file);
    const char *line = row && row->number == number              ? row->text
                       : read && number - 1 < read->starts.count ? line_of(read, number - 1)
                                                                 : NULL;
    pthread_mutex_unlock(&sources->lock);
    return line;
}

bool source_line(const struct source *source, const char *file, uint32_t line, struct bytes *out)
{
    struct bytes whole = {0};
    const char *start = !line         ? NULL
                        : source->all ? find_line(source->all, file, line)
                        : source_text(source, file, &whole)
                            ? text_find_line(bytes_text(&whole), line)
                            : NULL;
    bool is_found = start != NULL;
    if (is_found)
        bytes_append(out, start, line_length(start));
    bytes_free(&whole);
    return is_found;
}

const char *source_origin(const struct source *source, const char *file, uint32_t line)
{
    struct sources *sources = source->all;
    if (!sources || !sources->are_anonymous)
        return NULL;
    pthread_mutex_lock(&sources->lock);
    const struct row *row = find_row(sources, file, line);
    pthread_mutex_unlock(&sources->lock);
    const char *origin =
        row && row->number == line ? sources->strings.at[row->span->string].origin : file;
    return same_text(origin, file) ? NULL : origin;
}
