#include "base/input.h"

#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <sys/stat.h>

bool input_read(const char *path, struct bytes *content, struct diag *diag)
{
    struct stat status;
    bool is_too_large = stat(path, &status) == 0 && status.st_size > LARGEST_FILE;
    if (!is_too_large && file_read(path, content))
        return true;
    if (is_too_large || errno == EFBIG)
        return FAIL(diag, "cannot read %s: a file may have at most %d GiB", path,
                    LARGEST_FILE >> 30);
    return FAIL(diag, "cannot read %s: %m", path);
}

bool input_read_text(const char *path, struct bytes *content, struct diag *diag)
{
    struct bytes file = {0};
    bool is_read = input_read(path, &file, diag) &&
                   (strlen(bytes_text(&file)) == file.size || FAIL(diag, NOT_TEXT, path));
    if (is_read)
        text_normalize(bytes_text(&file), content);
    bytes_free(&file);
    return is_read && (!content->failed || FAIL_NO_MEMORY(diag));
}

bool input_read_to_quote(const char *path, struct bytes *content)
{
    struct stat status;
    struct bytes file = {0};
    bool is_read = stat(path, &status) == 0 && S_ISREG(status.st_mode) && file_read(path, &file);
    if (is_read)
        text_normalize(bytes_text(&file), content);
    bytes_free(&file);
    return is_read;
}
