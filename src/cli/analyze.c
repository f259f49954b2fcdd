/* heddle analyze: what can be said of kernels without running them. */
#include "api/replay/program.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "cli/report_file.h"
#include "compiler/toolchain/options.h"
#include "device/kernel_capture.h"
#include "device/settings.h"
#include "report/analysis.h"
#include "report/occupancy.h"
#include "report/terminal.h"

#include <inttypes.h>

struct request {
    struct settings settings;
    const char *path; /* NULL for the bare calculator */
    const char *kernel, *json_path;
    struct bytes build_options;
    bool has_machine;
    struct capture *capture; /* if the file is one, and then its */
    struct recipe recipe;
    /* Each is 0 unless it is given. */
    uint64_t registers, local_bytes, group_size, global_size;
    bool has_barrier, quiet;
};

static const char HELP[] =
    "usage: heddle analyze [options] FILE.cl        divergence, registers and occupancy of "
    "kernels\n"
    "       heddle analyze [options] FILE.launch    the same, for a captured launch\n"
    "       heddle analyze [options] --registers N  the occupancy alone\n"
    "\n"
    "options:\n"
    "  --machine NAME|FILE    the GPU (default: rogue-gt7600)\n"
    "  --set KEY=VALUE        override a key of the machine; may be repeated\n"
    "  --group-size N         work-items in a work-group, such as 64 or 16x16\n"
    "  --global-size N        work-items in a launch, to see it dealt to the cores\n"
    "  --registers N          32-bit registers of a thread, in place of the estimate\n"
    "  --local-bytes N        local memory of a group, besides the kernel's own variables\n"
    "  --barrier              take the kernel to have a barrier\n"
    "  --kernel NAME          only this kernel of the file\n"
    "  --no-atomic-optimizer  leave atomics as written\n"
    "  --json FILE            write the analysis as JSON\n"
    "  --quiet                print nothing but errors\n"
    "  -D -U -I -W -w -cl-... OpenCL's build options\n";

enum { MACHINE = OWN_OPTION, KERNEL, JSON, REGISTERS, LOCAL_BYTES, GROUP_SIZE, GLOBAL_SIZE };
enum { BARRIER = GLOBAL_SIZE + 1, KEEP_ATOMICS, QUIET };

static const struct option OPTIONS[] = {
    {"machine", required_argument, NULL, MACHINE},
    {"set", required_argument, NULL, SET_OPTION},
    {"kernel", required_argument, NULL, KERNEL},
    {"json", required_argument, NULL, JSON},
    {"registers", required_argument, NULL, REGISTERS},
    {"local-bytes", required_argument, NULL, LOCAL_BYTES},
    {"group-size", required_argument, NULL, GROUP_SIZE},
    {"global-size", required_argument, NULL, GLOBAL_SIZE},
    {"barrier", no_argument, NULL, BARRIER},
    {"no-atomic-optimizer", no_argument, NULL, KEEP_ATOMICS},
    {"quiet", no_argument, NULL, QUIET},
    HELP_AND_END,
};

/* A product of up to that many numbers, such as 16x16. */
static bool parse_product(const char *text, unsigned factors, uint64_t *value)
{
    *value = 1;
    for (; factors > 0; factors--) {
        size_t length = strcspn(text, "x,");
        uint64_t factor;
        if (!text_to_count(path_format("%.*s", (int)length, text).text, &factor) ||
            __builtin_mul_overflow(*value, factor, value))
            return false;
        if (!text[length])
            return true;
        text += length + 1;
    }
    return false;
}

static bool take_number(uint64_t *value, const char *text, unsigned factors, uint64_t least,
                        uint64_t greatest, const struct arguments *arguments)
{
    return (parse_product(text, factors, value) && *value >= least && *value <= greatest) ||
           FAIL(arguments->diag, "--%s must be a whole number from %llu to %llu, not '%s'",
                arguments->name, (unsigned long long)least, (unsigned long long)greatest, text);
}

static bool take(void *context, int id, const char *value, const struct arguments *arguments)
{
    struct request *request = context;
    switch (id) {
    case BUILD_OPTION: options_append_quoted(&request->build_options, value); return true;
    case MACHINE:
        request->has_machine = true;
        return machine_load(&request->settings.machine, value, arguments->diag);
    case KERNEL: request->kernel = value; return true;
    case JSON: request->json_path = value; return true;
    case REGISTERS: return take_number(&request->registers, value, 1, 1, 1 << 16, arguments);
    case LOCAL_BYTES: return take_number(&request->local_bytes, value, 1, 0, INT32_MAX, arguments);
    case GROUP_SIZE: return take_number(&request->group_size, value, 3, 1, INT32_MAX, arguments);
    case GLOBAL_SIZE: return take_number(&request->global_size, value, 3, 1, 1ULL << 48, arguments);
    case BARRIER: return request->has_barrier = true;
    case KEEP_ATOMICS: return request->settings.toolchain.keeps_atomics = true;
    case QUIET: return request->quiet = true;
    default:
        if (request->path)
            return FAIL(arguments->diag, "give one file, not both %s and %s", request->path, value);
        request->path = value;
        return true;
    }
}

/* The launch fills in what the options have left open, for its own kernel. */
static void take_launch(struct request *request, const struct captured_kernel *kernel)
{
    const uint32_t *group = kernel->dispatch.group_size, *global = kernel->dispatch.global_size;
    if (request->kernel && !same_text(request->kernel, kernel->name))
        return;
    request->kernel = kernel->name;
    if (!request->group_size && !kernel->dispatch.has_chosen_group)
        request->group_size = MIN((uint64_t)group[0] * group[1], UINT32_MAX) * group[2];
    if (!request->global_size)
        request->global_size = (uint64_t)MIN((double)global[0] * global[1] * global[2], 0x1p48);
    uint64_t local_bytes = 0;
    EACH (argument, kernel->arguments)
        if (argument->kind == ARGUMENT_LOCAL)
            local_bytes += reader_u32(&(struct reader){argument->value.at, argument->value.left});
    request->local_bytes = request->local_bytes ? request->local_bytes : local_bytes;
}

static bool read_capture(struct request *request, struct diag *diag)
{
    struct replay_request replay = {request->capture, .build_options = request->build_options.data};
    if (!capture_is_of_kernel(request->capture))
        return FAIL(diag, "it has machine code, and analyze takes OpenCL; try `heddle profile`");
    if (!replay_read_program(&request->recipe, &replay, diag))
        return false;
    if (request->recipe.content.bitcode.size)
        return FAIL(diag, "its program was linked or loaded as a binary; get its source with "
                          "`heddle run --save-sources DIR`, and analyze that");
    struct captured_kernel kernel;
    bool is_read = kernel_read(&kernel, request->capture, diag);
    if (is_read)
        take_launch(request, &kernel);
    captured_kernel_free(&kernel);
    return is_read;
}

static bool load_capture(struct request *request, struct diag *diag)
{
    struct settings settings;
    if (!(request->capture = capture_open(request->path, diag)) ||
        !settings_load_for(&settings, &request->capture->machine, diag))
        return false;
    if (!request->has_machine)
        request->settings.machine = settings.machine;
    return read_capture(request, diag) || FAIL_AT(diag, "%s", request->path);
}

static bool check_request(struct request *request, struct arguments *arguments)
{
    struct diag *diag = arguments->diag;
    if (request->path && text_has_ending(request->path, CAPTURE_ENDING) &&
        !load_capture(request, diag))
        return false;
    if (!arguments_apply_keys(arguments, &request->settings.machine))
        return false;

    if (!request->path && !request->registers)
        return FAIL(diag, "give FILE.cl or --registers N; see `%s`", arguments->help);
    if (!request->path && (request->kernel || request->build_options.size))
        return FAIL(diag, "--kernel and build options need a FILE.cl");
    if (request->json_path && (!report_file_check(request->json_path, ANALYSIS_REPORT, diag) ||
                               !output_spares(request->json_path, request->path, diag)))
        return false;
    request->quiet |= request->json_path && same_text(request->json_path, "-");
    const struct isa *isa = request->settings.machine.isa;
    if (request->path && isa->compiles_kernels && !isa->runtime_macro)
        return FAIL(diag, "cannot compile for %s; use vortex-1.x or vortex-2.3", isa->name);
    return machine_check(&request->settings.machine, diag);
}

/* The caller frees what the request has, even after a failure. */
static bool parse(struct request *request, char **argv, struct diag *diag)
{
    *request = (struct request){0};
    struct arguments arguments = {OPTIONS, BUILD_LETTERS, take, "heddle analyze --help",
                                  diag,    HELP};
    bool parsed = settings_load(&request->settings, DEFAULT_MACHINE, diag) &&
                  arguments_read(&arguments, argv, request) && check_request(request, &arguments);
    ARRAY_FREE(arguments.keys);
    return parsed;
}

/* 0 if any will do. */
static uint64_t required_group(const json_t *kernel)
{
    const json_t *size = json_object_get(kernel, "required_group_size");
    uint64_t volume = 1;
    for (size_t axis = 0; axis < 3; axis++)
        volume = MIN(volume * (uint64_t)json_integer_value(json_array_get(size, axis)), UINT32_MAX);
    return volume;
}

static bool find_demand(const struct request *request, const json_t *kernel, struct demand *demand,
                        struct diag *diag)
{
    const struct machine *machine = &request->settings.machine;
    uint64_t local = (uint64_t)json_integer_at(kernel, "local_bytes") + request->local_bytes;
    uint64_t required = required_group(kernel), group = required ? required : request->group_size;
    bool has_barrier = request->has_barrier || json_is_set(kernel, "has_barrier");
    if (request->group_size && request->group_size != group)
        return FAIL(diag, "it requires a work-group of %" PRIu64 ", and --group-size says %" PRIu64,
                    required, request->group_size);
    if (group > largest_group(machine))
        return FAIL(diag, "a work-group of %" PRIu64 " is too large; %s allows %u work-items",
                    group, machine->name, largest_group(machine));
    if (local > machine->local_memory)
        return FAIL(diag,
                    "it needs %" PRIu64 " bytes of local memory, and %s has %u (local_memory)",
                    local, machine->name, machine->local_memory);
    if (!group && (local || has_barrier || request->global_size))
        group = usual_group(machine);
    const char *estimate = packs_halves(machine) ? "packed_registers" : "registers";
    uint64_t registers =
        request->registers ? request->registers : (uint64_t)json_integer_at(kernel, estimate);
    *demand = (struct demand){(uint32_t)registers, (uint32_t)group, (uint32_t)local, has_barrier};
    return true;
}

/* Adds to a kernel's remarks how it fits the machine. False if it does not. */
static bool add_occupancy(const struct request *request, json_t *kernel, struct diag *diag)
{
    const struct machine *machine = &request->settings.machine;
    struct demand demand;
    if (!find_demand(request, kernel, &demand, diag))
        return false;
    json_object_del(kernel, "packed_registers");
    json_put_count(kernel, "registers", demand.registers);
    json_put_flag(kernel, "registers_estimated", !request->registers);
    json_put_count(kernel, "local_bytes", demand.local_bytes);
    json_put_flag(kernel, "has_barrier", demand.has_barrier);
    if (demand.group_size) {
        json_put_count(kernel, "group_size", demand.group_size);
        json_put_flag(kernel, "group_size_assumed",
                      !request->group_size && !required_group(kernel));
    }
    json_object_set_new(kernel, "occupancy", occupancy_to_json(machine, demand));
    if (request->global_size && demand.group_size)
        json_object_set_new(kernel, "launch",
                            distribution_to_json(machine, demand, request->global_size));
    return true;
}

/* NULL if it does not compile. The compiler's messages go to stderr. */
static json_t *compile(const struct request *request, struct source source)
{
    struct path folder = path_folder(source.name);
    struct compilation compilation =
        request->capture
            ? recipe_compilation(&request->recipe)
            : (struct compilation){source, bytes_text(&request->build_options), folder.text};
    compilation.machine = &request->settings.machine;
    struct bytes text = {0}, log = {0};
    json_t *kernels = NULL;
    if (toolchain_analyze(&request->settings.toolchain, &compilation, &text, &log) == BUILD_DONE &&
        !(kernels = json_loads(bytes_text(&text), 0, NULL)))
        bytes_append_text(&log, "error: the compiler's answer is damaged\n");
    terminal_print(stderr, &log);
    bytes_free(&text);
    return kernels;
}

static bool choose_kernels(const struct request *request, json_t *kernels, struct diag *diag)
{
    if (!json_array_size(kernels))
        return FAIL(diag, "%s has no kernel", request->path);
    struct spelling spelling = {.word = request->kernel};
    for (size_t i = json_array_size(kernels); request->kernel && i-- > 0;) {
        const char *name = json_text_at(json_array_get(kernels, i), "kernel");
        if (!same_text(name, request->kernel)) {
            spelling_offer(&spelling, name);
            json_array_remove(kernels, i);
        }
    }
    return json_array_size(kernels) ||
           FAIL(diag, "%s has no kernel '%s'%s", request->path, request->kernel, spelling.hint);
}

/* A kernel that does not fit is reported without an occupancy. */
static int fit_kernels(const struct request *request, json_t *kernels)
{
    int status = EXIT_FINE;
    EACH_ITEM (kernel, kernels) {
        const json_t *place = json_object_get(kernel, "location");
        struct diag diag;
        if (add_occupancy(request, kernel, &diag))
            continue;
        status = place ? complain("%s:%lld: kernel '%s': %s", json_text_at(place, "file"),
                                  json_integer_at(place, "line"), json_text_at(kernel, "kernel"),
                                  diag.message)
                       : complain("%s", diag.message);
    }
    return status;
}

static int write_json(const char *path, const json_t *analysis)
{
    struct bytes content = {0};
    json_append_line(&content, analysis, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
    int status = report_file_write(path, ANALYSIS_REPORT, &content);
    bytes_free(&content);
    return status;
}

/* In JSON, a name that is not UTF-8 has been mended. */
static void read_file(const void *context, const char *file, struct bytes *out)
{
    const struct source *source = context;
    struct path own = path_format("%s", source->name);
    json_mend_text(own.text);
    source_text(source, same_text(file, own.text) ? source->name : file, out);
}

static int report(const struct request *request, json_t *kernels, struct source source)
{
    int status = fit_kernels(request, kernels);
    if (status != EXIT_FINE && !request->path)
        return status;
    json_t *analysis = json_pack("{si so sO}", "format", 1, "machine",
                                 machine_to_json(&request->settings.machine), "kernels", kernels);
    if (!request->quiet) {
        struct bytes text = {0};
        analysis_describe(analysis, (struct line_reader){request->path ? read_file : NULL, &source},
                          &text);
        sources_mask_names(source.all, &text);
        terminal_print(stdout, &text);
        fflush(stdout);
    }
    if (request->json_path && write_json(request->json_path, analysis) != EXIT_FINE)
        status = EXIT_USAGE;
    json_decref(analysis);
    return status;
}

static int fulfil(const struct request *request)
{
    struct diag diag = {"out of host memory"};
    struct sources *sources = request->capture ? request->recipe.content.sources
                              : request->path  ? sources_of_file(request->path, &diag)
                                               : sources_create(NULL, 0);
    if (!sources)
        return complain("%s", diag.message);
    struct source source = sources_first(sources);
    json_t *kernels = request->path ? compile(request, source)
                                    : json_pack("[{ss s[]}]", "kernel", "", "branches");
    int status = !kernels                                   ? EXIT_USAGE
                 : !choose_kernels(request, kernels, &diag) ? complain("%s", diag.message)
                                                            : report(request, kernels, source);
    json_decref(kernels);
    if (!request->capture)
        sources_free(sources);
    return status;
}

int command_analyze(char **argv)
{
    struct request request;
    struct diag diag;
    int status = parse(&request, argv, &diag) ? fulfil(&request) : complain("%s", diag.message);
    bytes_free(&request.build_options);
    recipe_free(&request.recipe);
    capture_close(request.capture);
    return status;
}
