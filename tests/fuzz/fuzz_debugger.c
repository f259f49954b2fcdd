/* The debugger's commands, expressions and GDB's packets, and the DWARF that they read. The input
 * is lines of those, a NUL, and a Vortex executable. The first byte chooses between the prompt and
 * GDB, and the statement that the first warp is taken to stand at. */
#include "device/launcher.h"
#include "fuzz.h"
#include "target/vortex/loader/loader.h"
#include "tools/debug/state.h"

#include <sys/socket.h>
#include <unistd.h>

enum { MOST_LINES = 32, LONGEST_SCRIPT = 4096, LARGEST_PROGRAM = 1 << 20 };

/* Nobody reads the answers, so none can wait for room. */
static int connect_to_script(char *script)
{
    int ends[2];
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    for (unsigned count = 0; script && count < MOST_LINES; count++)
        connection_send(ends[0], MESSAGE_LINE, strsep(&script, "\n"));
    close(ends[0]);
    return ends[1];
}

static void converse(struct gpu *gpu, unsigned choice, char *script)
{
    struct debugger *d = calloc(1, sizeof *d);
    d->gpu = gpu;
    d->inspector = gpu->target->inspector;
    d->session = calloc(1, sizeof *d->session);
    d->is_in_tick = true;
    const statement_list *statements = d->inspector->statements(gpu);
    d->tick.point = statements->count ? statements->at[choice / 2 % statements->count].point : 0;
    int connection = connect_to_script(script);
    struct stop_event stop = {0};
    struct warp_view warp;
    while ((choice % 2 ? serve_gdb : serve_prompt)(d, connection, &stop) != COMMAND_QUITS)
        if (view_warp(d, 0, &warp)) {
            breakpoints_arm(d, &warp);
            breakpoint_is_hit(d, &warp, &(struct stop_event){0});
            watchpoint_is_hit(d, &warp, &(struct stop_event){0});
        }
    close(connection);
    breakpoints_close(d);
    ARRAY_FREE(d->frames);
    free(d->session);
    free(d);
}

static void start(struct executable *executable, unsigned choice, char *script)
{
    static struct settings settings;
    static struct memory memory;
    struct launcher launcher;
    struct diag diag;
    bool is_open = memory.base || (settings_start(&settings, "vortex-2.3", &diag) &&
                                   settings_apply(&settings, CHECK_VARIABLE, "1", &diag) &&
                                   memory_open(&memory, &diag));
    is_open =
        is_open &&
        launcher_open(&launcher, &settings,
                      (struct gpu_setup){.isa = settings.machine.isa, .memory = &memory}, &diag);
    assert(is_open);
    launcher_start(&launcher, &(struct job){"input", .executable = executable});
    converse(launcher.gpu, choice, script);
    launcher_close(&launcher);
}

/* The checker has a shadow for each byte that is loaded. */
static bool is_small(const struct executable *executable)
{
    uint64_t zeros = 0;
    EACH (segment, ((const struct vortex_executable *)executable)->exe.segments)
        zeros += segment->zeros;
    return zeros <= LARGEST_PROGRAM;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    unsigned choice = fuzz_choice(&data, &size);
    size_t length = strnlen((const char *)data, MIN(size, (size_t)LONGEST_SCRIPT));
    if (length == size || size > LARGEST_PROGRAM)
        return 0;
    char *script = strndup((const char *)data, length);
    struct executable *executable =
        loader_for(&(struct bytes){0})
            ->parse("input.elf", data + length + 1, size - length - 1, false, &(struct diag){0});
    if (executable && is_small(executable))
        start(executable, choice, script);
    executable_free(executable);
    free(script);
    return 0;
}
