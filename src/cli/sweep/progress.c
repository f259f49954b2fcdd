#include "cli/sweep/progress.h"

#include "cli/supervise.h"
#include "report/terminal.h"

#include <unistd.h>

#define ERASE_LINE "\r\033[K"
enum { BAR_WIDTH = 20 };

struct progress progress_start(struct store *store, bool is_quiet)
{
    return (struct progress){store, !is_quiet && isatty(STDERR_FILENO), store->finished_count,
                             now()};
}

static void append_time_left(const struct progress *progress, struct bytes *line)
{
    const struct store *store = progress->store;
    uint32_t done = store->finished_count - progress->finished_before;
    if (!done)
        return;
    double seconds = (double)(now() - progress->start) / (double)SECOND / done *
                     (store->sweep->point_count - store->finished_count);
    if (seconds < 100)
        bytes_printf(line, ", %.0f s left", seconds);
    else if (seconds < 6000)
        bytes_printf(line, ", %.0f min left", seconds / 60);
    else
        bytes_printf(line, ", %.1f h left", seconds / 3600);
}

static void show_bar(const struct progress *progress)
{
    const struct store *store = progress->store;
    uint32_t count = store->sweep->point_count, filled = BAR_WIDTH * store->finished_count / count;
    struct bytes line = {0};
    bytes_append_text(&line, "heddle: [");
    for (uint32_t i = 0; i < BAR_WIDTH; i++)
        bytes_append_text(&line, i < filled ? "#" : "-");
    bytes_printf(&line, "] %u of %u", store->finished_count, count);
    if (store->failed_count)
        bytes_printf(&line, ", %u failed", store->failed_count);
    append_time_left(progress, &line);
    fputs(ERASE_LINE, stderr);
    terminal_print(stderr, &line);
}

bool progress_wait(struct progress *progress, uint64_t period)
{
    sigset_t child_ends;
    sigemptyset(&child_ends);
    sigaddset(&child_ends, SIGCHLD);
    sigtimedwait(&child_ends, NULL, &(struct timespec){.tv_nsec = (long)period});
    store_update(progress->store);
    if (progress->has_bar)
        show_bar(progress);
    return !supervise_is_told_to_end();
}

void progress_end(const struct progress *progress)
{
    if (progress->has_bar)
        fputs(ERASE_LINE, stderr);
}
