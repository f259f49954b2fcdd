#include "base/digest.h"
#include "base/file.h"
#include "base/input.h"
#include "base/text.h"
#include "compiler/toolchain/line_table.h"
#include "compiler/toolchain/spirv.h"

#include <stdio.h>

static struct sources *create_empty(void)
{
    struct sources *sources = malloc(sizeof *sources);
    if (sources)
        *sources = (struct sources){.lock = PTHREAD_MUTEX_INITIALIZER};
    return sources;
}

void sources_free(struct sources *sources)
{
    if (!sources)
        return;
    EACH (string, sources->strings)
        string_free(string);
    EACH (file, sources->disk_files)
        string_free(file);
    EACH (span, sources->spans)
        bytes_free(&span->file);
    ARRAY_FREE(sources->strings);
    ARRAY_FREE(sources->disk_files);
    ARRAY_FREE(sources->spans);
    ARRAY_FREE(sources->rows);
    bytes_free(&sources->spirv);
    free(sources);
}

static struct sources *kept_if(bool is_whole, struct sources *sources)
{
    if (is_whole)
        return sources;
    sources_free(sources);
    return NULL;
}

static struct string *add_string(struct sources *sources, const char *name, const char *text)
{
    if (!ARRAY_PUSH(sources->strings, (struct string){0}))
        return NULL;
    struct string *string = &sources->strings.at[sources->strings.count - 1];
    snprintf(string->origin, sizeof string->origin, "source-%08x" ORIGIN_ENDING,
             (uint32_t)digest_of(text, strlen(text)).low);
    bytes_append_text(&string->name, name ? name : string->origin);
    bytes_append_text(&string->text, text);
    return string_split(string, text) && !string->name.failed && !string->text.failed ? string
                                                                                      : NULL;
}

static bool add_span(struct sources *sources, const char *file, struct span span)
{
    span.file = (struct bytes){0};
    span.clashes = false;
    bytes_append_text(&span.file, file);
    sources->has_unknown_file |= !file[0];
    if (!span.file.failed && ARRAY_PUSH(sources->spans, span))
        return true;
    bytes_free(&span.file);
    return false;
}

/* Puts a name into a folder. */
static bool qualify(struct bytes *name, const char *folder)
{
    struct bytes old = *name;
    *name = (struct bytes){0};
    bytes_printf(name, "%s/%s", folder, bytes_text(&old) + strspn(bytes_text(&old), "/"));
    bytes_free(&old);
    return !name->failed;
}

/* Each numbering has a rank of its own, and the later ones are higher. */
static bool add_text(struct sources *sources, struct source text, uint32_t *ranks)
{
    EACH (known, sources->strings)
        if (same_text(bytes_text(&known->name), text.name))
            return true;
    struct string *string = add_string(sources, text.name, text.text);
    if (!string || !directives_read(&string->directives, bytes_text(&string->name),
                                    bytes_text(&string->plain)))
        return false;
    EACH (range, string->directives.ranges) {
        const struct numbering *numbering = &string->directives.numberings.at[range->numbering];
        struct span span = {.number = numbering->number + range->first - numbering->first,
                            sources->strings.count - 1,
                            range->first,
                            range->count,
                            *ranks + range->numbering};
        if (!add_span(sources, bytes_text(&numbering->file), span))
            return false;
    }
    *ranks += string->directives.numberings.count;
    return true;
}

/* A string's spans are its ranges, in their order. */
static bool separate_numberings(struct string *string, struct span *spans)
{
    struct directives *directives = &string->directives;
    bool *is_moved = calloc(directives->numberings.count, sizeof *is_moved), is_whole = is_moved;
    for (uint32_t i = 0; is_whole && i < directives->ranges.count; i++)
        is_moved[directives->ranges.at[i].numbering] |= spans[i].clashes;
    for (uint32_t i = 0; is_whole && i < directives->ranges.count; i++) {
        uint32_t index = directives->ranges.at[i].numbering;
        if (!is_moved[index])
            continue;
        struct bytes *file = &directives->numberings.at[index].file;
        is_whole = qualify(&spans[i].file, path_format("part-%u", spans[i].rank + 1).text);
        bytes_clear(file);
        bytes_append_text(file, bytes_text(&spans[i].file));
        is_whole &= !file->failed;
        directives->are_renamed = true;
    }
    free(is_moved);
    return is_whole;
}

static bool separate_parts(struct sources *sources)
{
    bool is_whole = line_table_mark_clashes(sources);
    uint32_t first = 0;
    EACH (string, sources->strings) {
        if (is_whole && string->directives.ranges.count)
            is_whole = separate_numberings(string, &sources->spans.at[first]);
        first += string->directives.ranges.count;
    }
    return is_whole;
}

struct sources *sources_create(const struct source *texts, size_t count)
{
    struct sources *sources = create_empty();
    if (!sources)
        return NULL;
    sources->are_anonymous = count && !texts[0].name;
    bool is_whole = true;
    uint32_t ranks = 0;
    for (size_t i = 0; is_whole && i < count; i++)
        is_whole = add_text(sources, texts[i], &ranks);
    bool has_directives = ranks > sources->strings.count;
    return kept_if(is_whole && (!has_directives || separate_parts(sources)), sources);
}

struct sources *sources_of_spirv(const struct bytes *module)
{
    struct sources *sources = sources_create(NULL, 0);
    if (sources)
        bytes_append(&sources->spirv, module->data, module->size);
    if (!sources || !sources->spirv.failed)
        return sources;
    sources_free(sources);
    return NULL;
}

struct sources *sources_of_file(const char *path, struct diag *diag)
{
    struct bytes content = {0};
    struct sources *sources = NULL;
    bool is_binary = text_has_ending(path, ".spv");
    bool is_read = is_binary ? input_read(path, &content, diag) &&
                                   (is_spirv(content.data, content.size) ||
                                    FAIL(diag, "%s: not a module of SPIR-V", path))
                             : input_read_text(path, &content, diag);
    if (is_read &&
        !(sources = is_binary ? sources_of_spirv(&content)
                              : sources_create(&(struct source){path, bytes_text(&content)}, 1)))
        (void)FAIL_NO_MEMORY(diag);
    bytes_free(&content);
    return sources;
}

struct source sources_first(struct sources *sources)
{
    const struct string *first = sources->strings.at;
    return first ? (struct source){bytes_text(&first->name), bytes_text(&first->text), sources}
                 : (struct source){"the program", .all = sources};
}

const char *sources_only_text(const struct sources *sources)
{
    return sources->strings.count == 1 ? bytes_text(&sources->strings.at->text) : "";
}

static bool append_sources(struct sources *all, const struct sources *more, uint32_t rank)
{
    uint32_t before = all->strings.count;
    all->are_anonymous |= more->are_anonymous;
    EACH (string, more->strings)
        if (!add_string(all, bytes_text(&string->name), bytes_text(&string->text)))
            return false;
    EACH (span, more->spans) {
        struct span copy = *span;
        copy.string += before;
        copy.rank = rank;
        if (!add_span(all, bytes_text(&span->file), copy))
            return false;
    }
    return true;
}

struct sources *sources_copy(const struct sources *sources)
{
    struct sources *copy = create_empty();
    return kept_if(copy && append_sources(copy, sources, 0), copy);
}

/* Moves a file into a folder that is named for its string, in all `count` spans of its object. */
static bool move_file(struct sources *all, struct span *spans, uint32_t count, struct span *cause,
                      struct bytes *renames)
{
    const char *origin = all->strings.at[cause->string].origin;
    struct path folder = path_format("%.*s", (int)(strlen(origin) - strlen(ORIGIN_ENDING)), origin);
    struct bytes old = {0};
    bytes_append_text(&old, bytes_text(&cause->file));
    bool is_whole = !old.failed;
    for (struct span *span = spans; is_whole && span < spans + count; span++) {
        struct bytes *name = &all->strings.at[span->string].name;
        if (!same_text(bytes_text(&span->file), bytes_text(&old)))
            continue;
        span->clashes = false;
        is_whole = qualify(&span->file, folder.text) &&
                   (!same_text(bytes_text(name), bytes_text(&old)) || qualify(name, folder.text));
    }
    bytes_put_text(renames, bytes_text(&old));
    bytes_put_text(renames, bytes_text(&cause->file));
    bytes_free(&old);
    return is_whole && !renames->failed;
}

struct sources *sources_join(const struct sources *const *objects, size_t count,
                             struct bytes *renames)
{
    struct sources *all = create_empty();
    bool is_whole = all != NULL;
    for (size_t i = 0; is_whole && i < count; i++)
        is_whole = append_sources(all, objects[i], (uint32_t)(count - i));
    is_whole = is_whole && line_table_mark_clashes(all);
    for (uint32_t i = 0, first = 0; is_whole && i < count; first += objects[i++]->spans.count)
        for (uint32_t k = 0; is_whole && k < objects[i]->spans.count; k++) {
            struct span *spans = &all->spans.at[first];
            if (spans[k].clashes)
                is_whole = move_file(all, spans, objects[i]->spans.count, &spans[k], &renames[i]);
        }
    return kept_if(is_whole, all);
}

void sources_write(const struct sources *sources, struct bytes *out)
{
    bytes_put_u32(out, sources->strings.count);
    EACH (string, sources->strings) {
        bytes_put_text(out, bytes_text(&string->name));
        bytes_put_text(out, bytes_text(&string->text));
    }
    EACH (span, sources->spans) {
        bytes_put_text(out, bytes_text(&span->file));
        bytes_put_u32(out, span->number);
        bytes_put_u32(out, span->string);
        bytes_put_u32(out, span->first);
        bytes_put_u32(out, span->count);
    }
}

/* `room` is the number of rows that the strings can still give. */
static bool read_span(struct sources *sources, struct reader *in, uint64_t *room)
{
    const char *file = reader_text(in);
    struct span span = {.number = reader_u32(in)};
    span.string = reader_u32(in);
    span.first = reader_u32(in);
    span.count = reader_u32(in);
    return !in->failed && span.string < sources->strings.count &&
           (uint64_t)span.first + span.count <= sources->strings.at[span.string].starts.count &&
           !__builtin_sub_overflow(*room, span.count, room) && add_span(sources, file, span);
}

struct sources *sources_read(struct reader in)
{
    struct sources *sources = create_empty();
    if (!sources)
        return NULL;
    sources->are_anonymous = true;
    uint64_t room = 0;
    for (uint32_t left = reader_u32(&in); left && !in.failed; left--) {
        const char *name = reader_text(&in);
        const struct string *string = add_string(sources, name, reader_text(&in));
        in.failed |= !string;
        room += string ? (uint64_t)string->starts.count * MOST_NUMBERINGS : 0;
    }
    while (in.left && !in.failed)
        in.failed |= !read_span(sources, &in, &room);
    return kept_if(!in.failed, sources);
}

/* Only a line end needs this. The terminal is spared all other control characters anyway. */
void log_mask_name(struct bytes *log, const char *name, char follower)
{
    size_t length = strlen(name);
    for (char *at = strchr(name, '\n') ? log->data : NULL; at && (at = strstr(at, name)); at++)
        for (size_t i = 0; at[length] == follower && i < length; i++)
            if (at[i] == '\n')
                at[i] = '?';
}

void sources_mask_names(const struct sources *sources, struct bytes *log)
{
    EACH (span, sources->spans)
        log_mask_name(log, bytes_text(&span->file), ':');
}
