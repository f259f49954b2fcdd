#include "device/choice.h"

#include "base/text.h"
#include "report/run_lock.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>

bool choice_set_patterns(struct choice *choice, const char *patterns, struct diag *diag)
{
    if (strlen(patterns) >= sizeof choice->patterns)
        return FAIL(diag, "the patterns may have %zu characters in all",
                    sizeof choice->patterns - 1);
    memcpy(choice->patterns, patterns, strlen(patterns) + 1);
    return true;
}

bool choice_set_range(struct choice *choice, const char *range, struct diag *diag)
{
    size_t length = strcspn(range, "-");
    struct path first = path_format("%.*s", (int)length, range);
    return (text_to_count(first.text, &choice->first) &&
            text_to_count(range[length] ? range + length + 1 : range, &choice->last) &&
            choice->first && choice->first <= choice->last) ||
           FAIL(diag, "expected a launch's number from 1, or a range such as 3-7, not '%s'", range);
}

static bool matches(const struct choice *choice, const char *name)
{
    char pattern[sizeof choice->patterns];
    for (const char *rest = choice->patterns; name && *rest; rest += *rest == '\n') {
        size_t length = strcspn(rest, "\n");
        snprintf(pattern, sizeof pattern, "%.*s", (int)length, rest);
        if (same_text(pattern, name) || fnmatch(pattern, name, 0) == 0)
            return true;
        rest += length;
    }
    return false;
}

/* NULL if the disk fails. */
static _Atomic uint64_t *map_counter(const char *folder, const char *name)
{
    int file = open(path_format("%s/%s", folder, name).text, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0)
        return NULL;
    void *counter = posix_fallocate(file, 0, sizeof(uint64_t))
                        ? MAP_FAILED
                        : mmap(NULL, sizeof(uint64_t), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    file_close_quietly(file);
    return counter == MAP_FAILED ? NULL : counter;
}

uint64_t run_counter_next(struct run_counter *counter, const char *folder)
{
    if (!counter->count) {
        _Atomic uint64_t *shared = folder[0] ? map_counter(folder, counter->name) : &counter->own;
        if (!shared)
            run_lock_note_loss(folder);
        counter->count = shared ? shared : &counter->own;
    }
    return ++*counter->count;
}

uint64_t run_counter_read(const char *name, const char *folder)
{
    struct bytes file = {0};
    uint64_t count = 0;
    if (file_read(path_format("%s/%s", folder, name).text, &file) && file.size == sizeof count)
        memcpy(&count, file.data, sizeof count);
    bytes_free(&file);
    return count;
}

bool choice_takes(const struct choice *choice, const char *folder, const char *name,
                  const char *alias)
{
    static struct run_counter matching = {"matches"};
    if (choice->patterns[0] && !matches(choice, name) && !matches(choice, alias))
        return false;
    uint64_t number = choice->first ? run_counter_next(&matching, folder) : 0;
    return number >= choice->first && number <= choice->last;
}
