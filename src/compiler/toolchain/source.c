#include "base/text.h"
#include "compiler/toolchain/toolchain.h"

#include <sys/stat.h>

bool source_text(const struct source *source, const char *file, struct bytes *out)
{
    if (source->text && same_text(file, source->name)) {
        text_normalize(source->text, out);
        return true;
    }
    /* A #line directive can name anything, and reading a pipe would never end. */
    struct stat status;
    struct bytes content = {0};
    bool is_read = stat(file, &status) == 0 && S_ISREG(status.st_mode) && file_read(file, &content);
    if (is_read)
        text_normalize(bytes_text(&content), out);
    bytes_free(&content);
    return is_read;
}

bool source_line(const struct source *source, const char *file, uint32_t line, struct bytes *out)
{
    struct bytes content = {0};
    const char *start =
        source_text(source, file, &content) ? text_find_line(bytes_text(&content), line) : NULL;
    bool found = start != NULL;
    if (found)
        bytes_append(out, start, strcspn(start, "\n"));
    bytes_free(&content);
    return found;
}
