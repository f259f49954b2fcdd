#include "base/text.h"
#include "compiler/toolchain/toolchain.h"

#include <sys/stat.h>

static bool append_line(const char *text, uint32_t line, struct bytes *out)
{
    text = text_skip_bom(text);
    for (; line > 1 && text; line--) {
        const char *end = strchr(text, '\n');
        text = end ? end + 1 : NULL;
    }
    if (!text || line == 0)
        return false;
    bytes_append(out, text, strcspn(text, "\r\n"));
    return true;
}

bool source_text(const struct source *source, const char *file, struct bytes *out)
{
    if (source->text && same_text(file, source->name)) {
        bytes_append_text(out, source->text);
        return true;
    }
    /* A #line directive can name anything, and reading a pipe would never end. */
    struct stat status;
    return stat(file, &status) == 0 && S_ISREG(status.st_mode) && file_read(file, out);
}

bool source_line(const struct source *source, const char *file, uint32_t line, struct bytes *out)
{
    struct bytes content = {0};
    bool found =
        source_text(source, file, &content) && append_line(bytes_text(&content), line, out);
    bytes_free(&content);
    return found;
}
