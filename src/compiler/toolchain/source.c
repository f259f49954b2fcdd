#include "base/input.h"
#include "base/text.h"
#include "compiler/toolchain/toolchain.h"

bool source_text(const struct source *source, const char *file, struct bytes *out)
{
    if (source->text && same_text(file, source->name)) {
        text_normalize(source->text, out);
        return true;
    }
    return input_read_to_quote(file, out);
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
