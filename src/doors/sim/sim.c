#include "doors/sim/sim.h"

#include "base/text.h"
#include "doors/sim/argument.h"

#include <errno.h>
#include <unistd.h>

struct sim {
    const char *path;
    struct bytes text, source, log;
    struct path source_path;
    struct scanner scanner;
    struct diag diag;

    struct device device;
    struct program program;
    struct dispatch dispatch;
    uint8_t arguments[MAX_PARAMETER_BYTES];
    ARRAY(struct extent) extents;
    ARRAY(struct dump) dumps;
};

static bool read_text(const char *path, struct bytes *text, struct diag *diag)
{
    if (!file_read(path, text))
        return FAIL(diag, "cannot read %s: %s", path, strerror(errno));
    return strlen(bytes_text(text)) == text->size ||
           FAIL(diag, "%s is not a text file; save it as UTF-8", path);
}

/* The source is looked for beside the .sim file, and then in the working folder. */
static bool read_source(struct sim *sim)
{
    const char *name = scanner_next(&sim->scanner);
    if (!name[0])
        return FAIL(&sim->diag, "expected the name of an OpenCL C file");
    struct path beside = path_format("%s/%s", path_folder(sim->path).text, name);
    bool as_given = name[0] == '/' || !strchr(sim->path, '/') ||
                    (access(beside.text, F_OK) != 0 && access(name, F_OK) == 0);
    sim->source_path = as_given ? path_format("%s", name) : beside;
    return read_text(sim->source_path.text, &sim->source, &sim->diag);
}

/* A failure leaves its reasons in the log. */
static bool build(struct sim *sim)
{
    struct path folder = path_folder(sim->source_path.text);
    struct compilation compilation = {
        {sim->source_path.text, bytes_text(&sim->source)}, .options = "", .folder = folder.text};
    return program_build(&sim->program, &sim->device, compilation, &sim->log);
}

static bool read_kernel(struct sim *sim)
{
    const char *name = scanner_next(&sim->scanner);
    if (!name[0])
        return FAIL(&sim->diag, "expected the name of a kernel");
    sim->dispatch.kernel = program_name_kernel(&sim->program, name, &sim->diag);
    return sim->dispatch.kernel != NULL;
}

static bool read_sizes(struct sim *sim, const char *what, uint32_t sizes[3])
{
    for (unsigned axis = 0; axis < 3; axis++) {
        const char *word = scanner_next(&sim->scanner);
        uint64_t size;
        if (!text_to_count(word, &size) || size == 0 || size > UINT32_MAX)
            return FAIL(&sim->diag, "expected three %s sizes from 1 to %u, not '%s'", what,
                        UINT32_MAX, word[0] ? word : "the end of the file");
        sizes[axis] = (uint32_t)size;
    }
    return true;
}

static bool read_arguments(struct sim *sim)
{
    const struct kernel_info *kernel = sim->dispatch.kernel;
    EACH (argument, kernel->arguments) {
        struct dump dump = {0};
        struct extent extent = {0};
        if (!argument_read(&sim->scanner, &sim->device, argument, sim->arguments, &extent, &dump,
                           &sim->diag))
            return FAIL_AT(&sim->diag, "argument '%s'", argument->name);
        if (!ARRAY_PUSH(sim->extents, extent) || (dump.name && !ARRAY_PUSH(sim->dumps, dump)))
            return FAIL_NO_MEMORY(&sim->diag);
    }
    sim->dispatch.extents = sim->extents.at;
    const char *extra = scanner_next(&sim->scanner);
    return !extra[0] || FAIL(&sim->diag, "unexpected '%s': kernel %s has only %u arguments", extra,
                             kernel->name, kernel->arguments.count);
}

static bool read_launch(struct sim *sim)
{
    struct dispatch *dispatch = &sim->dispatch;
    *dispatch = (struct dispatch){&sim->program, .dimensions = 3, .arguments = sim->arguments};
    if (!read_kernel(sim) || !read_sizes(sim, "global", dispatch->global_size) ||
        !read_sizes(sim, "work-group", dispatch->group_size))
        return false;
    unsigned line_of_sizes = sim->scanner.line;
    if (!read_arguments(sim))
        return false;
    sim->scanner.line = line_of_sizes;
    return dispatch_check(dispatch, &sim->device.settings.machine, &sim->diag) == DISPATCH_FINE;
}

static void print_dump(const struct sim *sim, const struct dump *dump)
{
    printf("\nArgument '%s': %u bytes\n", dump->name, dump->size);
    const uint8_t *data = device_pointer(&sim->device, dump->address);
    for (size_t i = 0; i < dump->size / dump->type->size; i++) {
        printf("  %s[%zu] = ", dump->name, i);
        element_print(dump->type, data + i * dump->type->size, dump->hex, stdout);
        putchar('\n');
    }
    putchar('\n');
}

static enum door_result reject_line(const struct sim *sim)
{
    fprintf(stderr, "%s:%u: error: %s\n", sim->path, sim->scanner.line, sim->diag.message);
    return DOOR_BAD_INPUT;
}

static enum door_result run_on_device(struct sim *sim)
{
    sim->scanner = (struct scanner){.rest = text_skip_bom(bytes_text(&sim->text)), .line = 1};
    if (!read_source(sim))
        return reject_line(sim);
    bool built = build(sim);
    fputs(bytes_text(&sim->log), stderr);
    if (!built)
        return DOOR_BAD_INPUT;
    if (!read_launch(sim))
        return reject_line(sim);
    if (!device_launch(&sim->device, &sim->dispatch, &sim->diag))
        return DOOR_LAUNCH_FAILED;
    EACH (dump, sim->dumps)
        print_dump(sim, dump);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return DOOR_DONE;
    fprintf(stderr, "heddle: cannot write the output: %s\n", strerror(errno));
    return DOOR_BAD_INPUT;
}

enum door_result sim_run(const char *path, const struct settings *settings)
{
    struct sim sim = {.path = path};
    enum door_result result = DOOR_BAD_INPUT;
    if (read_text(path, &sim.text, &sim.diag) && device_open(&sim.device, settings, &sim.diag)) {
        result = run_on_device(&sim);
        program_unload(&sim.program, &sim.device);
        device_close(&sim.device);
    } else {
        fprintf(stderr, "heddle: %s\n", sim.diag.message);
    }
    bytes_free(&sim.text);
    bytes_free(&sim.source);
    bytes_free(&sim.log);
    ARRAY_FREE(sim.extents);
    ARRAY_FREE(sim.dumps);
    return result;
}
