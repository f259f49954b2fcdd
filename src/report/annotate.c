/* Annotated source: a kernel's lines, and below each what is known of it. */
#include "base/array.h"
#include "base/text.h"
#include "report/analysis.h"

static bool has_text(const json_t *object, const char *key, const char *text)
{
    return same_text(json_text_at(object, key), text);
}

/* `home` is the file that goes without saying. */
static void describe_line(const json_t *place, const char *home, struct bytes *out)
{
    bytes_printf(out, "line %lld", json_integer_at(place, "line"));
    if (!has_text(place, "file", home) && json_integer_at(place, "line"))
        bytes_printf(out, " of %s", json_text_at(place, "file"));
}

/* Returns the words that lead to the next step. */
static const char *describe_step(const json_t *step, const char *home, struct bytes *out)
{
    static const struct phrase {
        const char *kind, *named, *unnamed, *after, *onward;
    } PHRASES[] = {
        {"variable", " (", "", ")", ", which depends on "},
        {"load", ", loaded at ", "a load at ", "", ", whose address depends on "},
        {"choice", ", which is chosen at ", "a value that is chosen at ", "", ", because of "},
        {"loop-exit", ", which leaves the loop at ", "a value that leaves the loop at ",
         " at different times", ", because of "},
        {"private-memory", ", read from private memory at ", "private memory, read at ", ""},
        {"atomic", ", which is the result of an atomic at ", "the result of an atomic at ", ""},
        {"id", ", which is a work-item's id at ", "a work-item's id at ", ""},
    };
    const struct phrase *phrase = PHRASES;
    while (!has_text(step, "kind", phrase->kind))
        if (++phrase == PHRASES + COUNT_OF(PHRASES))
            return "more, and in the end on ";
    const char *variable = json_text_at(step, "variable"), *builtin = json_text_at(step, "builtin");
    if (variable[0])
        bytes_printf(out, "`%s`%s", variable, builtin[0] ? ", from " : phrase->named);
    if (builtin[0])
        bytes_printf(out, "`%s` at ", builtin);
    else if (!variable[0])
        bytes_append_text(out, phrase->unnamed);
    describe_line(step, home, out);
    bytes_append_text(out, phrase->after);
    return phrase->onward;
}

static void describe_reasons(const json_t *note, const char *lead, struct bytes *out)
{
    const json_t *steps = json_object_get(note, "why");
    for (size_t i = 0; lead && i < json_array_size(steps); i++) {
        bytes_append_text(out, lead);
        lead = describe_step(json_array_get(steps, i), json_text_at(note, "file"), out);
    }
}

static void describe_branch(const json_t *branch, struct bytes *out)
{
    bytes_append_text(out,
                      json_is_set(branch, "divergent") ? "divergent branch" : "uniform branch");
    if (has_text(branch, "origin", "builtin"))
        bytes_printf(out, " inside `%s`", json_text_at(branch, "builtin"));
    else if (has_text(branch, "origin", "optimizer"))
        bytes_append_text(out, " (the optimizer has moved or merged one here)");
    else if (json_is_set(branch, "removed"))
        bytes_append_text(out, " (the optimizer leaves none here)");
    describe_reasons(branch, ": it depends on ", out);
}

static void describe_access(const json_t *access, struct bytes *out)
{
    json_int_t bytes = json_integer_at(access, "bytes");
    bytes_printf(out, "%s %s %s of %lld byte%s", json_text_at(access, "pattern"),
                 json_text_at(access, "space"), json_text_at(access, "kind"), bytes, PLURAL(bytes));
    const char *lead = ": stride ";
    const json_t *strides = json_object_get(access, "stride");
    for (size_t axis = 0; axis < json_array_size(strides) && axis < 3; axis++) {
        const json_t *stride = json_array_get(strides, axis);
        if (json_is_null(stride))
            bytes_printf(out, "%sset at run time along %c", lead, "xyz"[axis]);
        else if (json_integer_value(stride))
            bytes_printf(out, "%s%lld along %c", lead, json_integer_value(stride), "xyz"[axis]);
        else
            continue;
        lead = ", ";
    }
    describe_reasons(access, ": the address depends on ", out);
}

static void describe_atomic(const json_t *atomic, struct bytes *out)
{
    static const char *const REASONS[][2] = {
        {"operation", "exchanges cannot be combined"},
        {"address", "the address is not uniform"},
        {"machine", "this version of Vortex has no vote or shuffle"},
        {"disabled", "the atomic optimizer is off"},
    };
    bytes_printf(out, "%s atomic", json_text_at(atomic, "space"));
    if (json_is_set(atomic, "rewritten"))
        bytes_printf(out, ", rewritten to one for each warp, by %s",
                     json_is_set(atomic, "uniform_operand") ? "counting its lanes" : "a scan");
    for (size_t i = 0; i < COUNT_OF(REASONS); i++)
        if (has_text(atomic, "reason", REASONS[i][0]))
            bytes_printf(out, ", left as written: %s", REASONS[i][1]);
    if (has_text(atomic, "reason", "address"))
        describe_reasons(atomic, "; it depends on ", out);
}

static void describe_double(const json_t *stray, struct bytes *out)
{
    bytes_append_text(out, "a constant makes this arithmetic double: write ");
    text_put_float_literal((float)json_real_at(stray, "constant"), out);
}

struct note {
    const json_t *json;
    void (*describe)(const json_t *json, struct bytes *out); /* NULL only shows the line */
    const char *file;
    json_int_t line, column;
    uint32_t number;
};

typedef ARRAY(struct note) note_list;

static bool add_note(note_list *notes, const json_t *json,
                     void (*describe)(const json_t *, struct bytes *))
{
    return ARRAY_PUSH(*notes, (struct note){json, describe, json_text_at(json, "file"),
                                            json_integer_at(json, "line"),
                                            json_integer_at(json, "column"), notes->count});
}

static int by_place(const void *a, const void *b)
{
    const struct note *left = a, *right = b;
    json_int_t order = strcmp(left->file, right->file);
    order = order ? order : left->line - right->line;
    order = order ? order : left->column - right->column;
    order = order ? order : (json_int_t)left->number - right->number;
    return (order > 0) - (order < 0);
}

static bool gather_notes(const json_t *kernel, note_list *notes)
{
    static const struct {
        const char *key;
        void (*describe)(const json_t *, struct bytes *);
    } LISTS[] = {{"branches", describe_branch},
                 {"accesses", describe_access},
                 {"atomics", describe_atomic},
                 {"stray_doubles", describe_double}};
    if (!add_note(notes, json_object_get(kernel, "location"), NULL))
        return false;
    for (size_t list = 0; list < COUNT_OF(LISTS); list++)
        EACH_IN (item, kernel, LISTS[list].key)
            if (!add_note(notes, item, LISTS[list].describe))
                return false;
    qsort(notes->at, notes->count, sizeof *notes->at, by_place);
    return true;
}

static json_t *split_lines(const char *text)
{
    json_t *lines = json_array();
    while (*text) {
        size_t length = strcspn(text, "\n");
        json_array_append_new(lines, json_stringn_nocheck(text, length));
        text += length + (text[length] != '\0');
    }
    return lines;
}

static const json_t *lines_of(struct line_reader line_reader, json_t *files, const char *name)
{
    if (!json_object_get(files, name)) {
        struct bytes text = {0};
        line_reader.read(line_reader.context, name, &text);
        json_object_set_new(files, name, split_lines(bytes_text(&text)));
        bytes_free(&text);
    }
    return json_object_get(files, name);
}

static const char *line_text(const json_t *lines, json_int_t line)
{
    const char *text = json_string_value(json_array_get(lines, (size_t)(line - 1)));
    return text ? text : "";
}

/* A caret that would be far out is left out. */
static void point_at(const char *line, json_int_t column, struct bytes *out)
{
    enum { FARTHEST = 120 };
    bytes_append_text(out, "      | ");
    if (column < 1 || column > FARTHEST)
        return;
    text_point_at(line, (uint32_t)column, out);
    bytes_append_text(out, " ");
}

void analysis_annotate(const json_t *kernel, struct line_reader line_reader, json_t *files,
                       struct bytes *out)
{
    enum { LONGEST_GAP = 8 };
    note_list notes = {0};
    out->failed |= !gather_notes(kernel, &notes);
    const char *file = NULL;
    json_int_t shown = 0;
    EACH (note, notes) {
        const json_t *lines = lines_of(line_reader, files, note->file);
        bool is_new_file = !file || !same_text(file, note->file);
        if (is_new_file)
            bytes_printf(out, "%s:\n", note->line ? note->file : "at no line");
        else if (note->line - shown - 1 > LONGEST_GAP)
            bytes_append_text(out, "  ... |\n");
        if (is_new_file || note->line - shown - 1 > LONGEST_GAP)
            shown = MAX(note->line - 1, 0);
        for (file = note->file; shown < note->line; shown++)
            bytes_printf(out, "%5lld | %s\n", shown + 1, line_text(lines, shown + 1));
        if (!note->describe)
            continue;
        point_at(line_text(lines, note->line), note->column, out);
        note->describe(note->json, out);
        bytes_append_text(out, "\n");
    }
    ARRAY_FREE(notes);
}
