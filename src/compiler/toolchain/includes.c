#include "compiler/toolchain/includes.h"

#include "base/digest.h"
#include "base/file.h"

static bool embeds(const char *text)
{
    for (const char *at = text; (at = strchr(at, '#')); at++)
        if (starts_with(at + 1 + strspn(at + 1, " \t"), "embed"))
            return true;
    return false;
}

bool includes_is_repeatable(const char *text)
{
    /* The last two are the assembler's. */
    static const char *const SIGNS[] = {"__DATE__",    "__TIME",  "__has_include",
                                        "__has_embed", ".incbin", ".include "};
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++)
        if (strstr(text, SIGNS[i]))
            return false;
    return !embeds(text);
}

/* The headers of clang and picolibc ask only for one another. */
static bool is_installed(const char *path)
{
    return starts_with(path, PICOLIBC_PATH "/") || strstr(path, "/lib/clang/");
}

/* Zero for a file that is not there. */
static struct digest state_of(const char *path, bool *is_repeatable)
{
    struct bytes content = {0};
    struct digest state = {0};
    if (file_read(path, &content))
        state = digest_of(content.data, content.size);
    *is_repeatable &= is_installed(path) || includes_is_repeatable(bytes_text(&content));
    bytes_free(&content);
    return state;
}

/* Adds what a header might be called in every folder, for each name that could have found it. */
static void add_rivals(struct strlist *paths, const char *header, const struct strlist *folders)
{
    EACH_WORD (home, *folders) {
        if (!starts_with(header, home))
            continue;
        const char *name = header + strlen(home);
        EACH_WORD (folder, *folders)
            strlist_add_once(paths, path_format("%s/%s", folder, name + (name[0] == '/')).text);
    }
}

bool includes_record(const char *included, const struct strlist *folders, struct bytes *record)
{
    /* clang escapes odd characters in these paths. Such a program is just not cached. */
    bool is_repeatable = !strchr(included, '\\');
    struct strlist headers = {0}, searched = {0}, paths = {0};
    EACH_WORD (folder, *folders)
        strlist_add_once(&searched, folder);
    for (size_t length; *included; included += length + (included[length] == '\n')) {
        length = strcspn(included, "\n");
        struct path header = path_format("%.*s", (int)length, included);
        strlist_add_once(&headers, header.text);
        strlist_add_once(&searched, path_folder(header.text).text);
    }
    EACH_WORD (header, headers) {
        strlist_add_once(&paths, header);
        add_rivals(&paths, header, &searched);
    }
    EACH_WORD (path, paths) {
        struct digest state = state_of(path, &is_repeatable);
        bytes_put_text(record, path);
        bytes_append(record, &state, sizeof state);
    }
    bool is_whole = !headers.text.failed && !searched.text.failed && !paths.text.failed;
    bytes_free(&headers.text);
    bytes_free(&searched.text);
    bytes_free(&paths.text);
    return is_repeatable && is_whole && !record->failed;
}

bool includes_are_unchanged(struct reader record)
{
    while (record.left) {
        bool is_repeatable = true;
        struct digest state = state_of(reader_text(&record), &is_repeatable);
        const void *recorded = reader_take(&record, sizeof state);
        if (!recorded || memcmp(recorded, &state, sizeof state) != 0)
            return false;
    }
    return true;
}
