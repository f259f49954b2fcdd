#include "compiler/toolchain/kept_files.h"

#include "compiler/toolchain/line_table.h"

#include <unistd.h>

bool sources_read_outside(const struct source *source, const char *file, struct bytes *out)
{
    struct sources *sources = source->all;
    if (!sources || !source_text(source, file, out))
        return false;
    bool is_outside = false;
    pthread_mutex_lock(&sources->lock);
    EACH (known, sources->disk_files)
        is_outside |= same_text(bytes_text(&known->name), file);
    pthread_mutex_unlock(&sources->lock);
    return is_outside;
}

static bool keep_file(struct sources *sources, const char *name, const char *text)
{
    struct string file = {0};
    bytes_append_text(&file.name, name);
    if (!file.name.failed && string_split(&file, text) && ARRAY_PUSH(sources->disk_files, file))
        return true;
    string_free(&file);
    return false;
}

bool sources_keep_files(struct sources *sources, struct reader files, bool prefers_disk)
{
    enum { MOST_FILES = 1 << 14 };
    sources->is_sealed = !prefers_disk;
    for (unsigned count = 0; files.left; count++) {
        const char *name = reader_text(&files), *text = reader_text(&files);
        if (files.failed || count == MOST_FILES)
            return false;
        if (!(prefers_disk && access(name, F_OK) == 0) && !keep_file(sources, name, text))
            return false;
    }
    return true;
}
