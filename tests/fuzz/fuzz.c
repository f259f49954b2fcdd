#include "fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

const char *fuzz_file(const void *data, size_t size)
{
    static struct path path;
    static int file;
    if (!file) {
        file = memfd_create("input", MFD_CLOEXEC);
        path = path_format("/proc/self/fd/%d", file);
    }
    bool is_written = ftruncate(file, 0) == 0 && pwrite(file, data, size, 0) == (ssize_t)size;
    assert(is_written);
    return path.text;
}
