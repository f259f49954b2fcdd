#include "cli/options.h"

#include "base/input.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/cli.h"
#include "cli/help.h"
#include "cli/host.h"
#include "cli/output.h"
#include "target/inspector.h"

#include <sys/stat.h>
#include <unistd.h>

enum { MACHINE = OWN_OPTION, THREADS, TIMEOUT, ENGINE, KEEP_ATOMICS, TRACE, SOURCES, LOCKSTEP };
enum {
    BUILD_OPTIONS = LOCKSTEP + 1,
    QUIET,
    NO_LAUNCH,
    KERNEL,
    LAUNCHES,
    COUNTERS,
    NO_SAMPLING,
    MODEL_CLOCK,
    SYSROOT,
    PLUGIN,
    CAPTURE,
    SOURCE,
    COMMANDS,
    GDB,
    FILES /* plus an option_file */
};

static const struct option OPTIONS[] = {
    {"machine", required_argument, NULL, MACHINE},
    {"threads", required_argument, NULL, THREADS},
    {"timeout", required_argument, NULL, TIMEOUT},
    {"engine", required_argument, NULL, ENGINE},
    {"set", required_argument, NULL, SET_OPTION},
    {"json", required_argument, NULL, FILES + JSON_FILE},
    {"quiet", no_argument, NULL, QUIET},
    {"no-atomic-optimizer", no_argument, NULL, KEEP_ATOMICS},
    {"trace", optional_argument, NULL, TRACE},
    {"html", required_argument, NULL, FILES + HTML_FILE},
    {"sarif", required_argument, NULL, FILES + SARIF_FILE},
    {"perfetto", required_argument, NULL, FILES + PERFETTO_FILE},
    {"suppressions", required_argument, NULL, FILES + SUPPRESSIONS_FILE},
    {"save-sources", required_argument, NULL, SOURCES},
    {"build-options", required_argument, NULL, BUILD_OPTIONS},
    {"allow-no-launch", no_argument, NULL, NO_LAUNCH},
    {"assume-lockstep", no_argument, NULL, LOCKSTEP},
    {"kernel", required_argument, NULL, KERNEL},
    {"launches", required_argument, NULL, LAUNCHES},
    {"counters-only", no_argument, NULL, COUNTERS},
    {"no-sampling", no_argument, NULL, NO_SAMPLING},
    {"model-clock", no_argument, NULL, MODEL_CLOCK},
    {"sysroot", required_argument, NULL, SYSROOT},
    {"plugin", required_argument, NULL, PLUGIN},
    {"capture", required_argument, NULL, CAPTURE},
    {"source", required_argument, NULL, SOURCE},
    {"commands", required_argument, NULL, COMMANDS},
    {"gdb", required_argument, NULL, GDB},
    HELP_AND_END,
};

/* Checks the value here, so that the message can name the option and not its variable. */
static bool take_setting(struct options *options, const char *variable, const char *value,
                         const struct arguments *arguments)
{
    struct diag *diag = arguments->diag;
    if (!settings_apply(&options->settings, variable, value, diag))
        return !same_text(variable, MACHINE_VARIABLE) && FAIL_AT(diag, "--%s", arguments->name);
    return setenv(variable, value, true) == 0 || FAIL_NO_MEMORY(diag);
}

/* Each adds to those before it, and not to the environment's. */
static bool take_kernel(struct options *options, const char *pattern,
                        const struct arguments *arguments)
{
    struct bytes patterns = {0};
    if (options->has_kernel)
        bytes_printf(&patterns, "%s\n", options->settings.choice.patterns);
    bytes_append_text(&patterns, pattern);
    options->has_kernel = true;
    bool is_taken = patterns.failed
                        ? FAIL_NO_MEMORY(arguments->diag)
                        : take_setting(options, KERNEL_VARIABLE, bytes_text(&patterns), arguments);
    bytes_free(&patterns);
    return is_taken;
}

/* Each adds to those before it too. COMMAND gets it by its full name. */
static bool take_plugin(struct options *options, const char *path,
                        const struct arguments *arguments)
{
    struct bytes paths = {0};
    if (strchr(path_absolute(path).text, ':'))
        return FAIL(arguments->diag, "--plugin: the path of %s must not have a ':'", path);
    if (options->has_plugin)
        bytes_printf(&paths, "%s:", getenv(PLUGINS_VARIABLE));
    bytes_append_text(&paths, path_absolute(path).text);
    options->has_plugin = true;
    bool is_taken = paths.failed
                        ? FAIL_NO_MEMORY(arguments->diag)
                        : take_setting(options, PLUGINS_VARIABLE, bytes_text(&paths), arguments);
    bytes_free(&paths);
    return is_taken;
}

static bool take_file(struct options *options, const char *word, struct diag *diag)
{
    if (options->path)
        return FAIL(diag, "give one file, or put `--` before a program and its arguments");
    options->path = word;
    return true;
}

static bool take(void *request, int id, const char *value, const struct arguments *arguments)
{
    struct options *options = request;
    if (id == LOCKSTEP)
        options->checking_option = arguments->name;
    if (id == COUNTERS || id == NO_SAMPLING || id == MODEL_CLOCK || id == FILES + PERFETTO_FILE)
        options->profiling_option = arguments->name;
    if (id == KERNEL || id == LAUNCHES)
        options->choosing_option = arguments->name;
    switch (id) {
    case OPERAND: return take_file(options, value, arguments->diag);
    case MACHINE: return take_setting(options, MACHINE_VARIABLE, value, arguments);
    case THREADS: return take_setting(options, THREADS_VARIABLE, value, arguments);
    case TIMEOUT: return take_setting(options, TIMEOUT_VARIABLE, value, arguments);
    case ENGINE: return take_setting(options, ENGINE_VARIABLE, value, arguments);
    case KEEP_ATOMICS: return take_setting(options, KEEP_ATOMICS_VARIABLE, "1", arguments);
    case LOCKSTEP: return take_setting(options, LOCKSTEP_VARIABLE, "1", arguments);
    case COUNTERS: return take_setting(options, COUNTERS_VARIABLE, "1", arguments);
    case NO_SAMPLING: return take_setting(options, NO_SAMPLING_VARIABLE, "1", arguments);
    case MODEL_CLOCK: return take_setting(options, MODEL_CLOCK_VARIABLE, "1", arguments);
    case KERNEL: return take_kernel(options, value, arguments);
    case PLUGIN: return take_plugin(options, value, arguments);
    case LAUNCHES: return take_setting(options, LAUNCHES_VARIABLE, value, arguments);
    case TRACE: return take_setting(options, TRACE_VARIABLE, value ? value : "all", arguments);
    case SOURCES: return take_setting(options, SOURCES_VARIABLE, value, arguments);
    case SYSROOT: return take_setting(options, SYSROOT_VARIABLE, value, arguments);
    case CAPTURE: return take_setting(options, CAPTURE_VARIABLE, value, arguments);
    case COMMANDS: options->commands = value; return true;
    case GDB: options->gdb = value; return true;
    case SOURCE: options->source = value; return true;
    case BUILD_OPTIONS: options->build_options = value; return true;
    case QUIET: return options->quiet = true;
    case NO_LAUNCH: return options->allows_no_launch = true;
    case FILES + PERFETTO_FILE:
        options->files[PERFETTO_FILE] = value;
        return take_setting(options, TRANSFERS_VARIABLE, "1", arguments);
    default: options->files[id - FILES] = value; return true;
    }
}

/* An unknown option behind the name of a program is likely that program's own. */
static void advise_on_unknown_option(const char *path, struct diag *diag)
{
    struct diag unknown = *diag;
    if (path && access(path_find_program(path).text, X_OK) == 0)
        diag_set(diag, "%s. To run %s as a program with that option, put `--` before it",
                 unknown.message, path);
}

static bool take_words(struct options *options, struct arguments *arguments, char **argv,
                       bool only_lists)
{
    struct diag *diag = arguments->diag;
    if (!arguments_read(arguments, argv, options)) {
        if (arguments->has_unknown && !only_lists)
            advise_on_unknown_option(options->path, diag);
        return false;
    }

    options->command = *arguments->command ? arguments->command : NULL;
    if (only_lists)
        return options->path ||
               FAIL(diag, "give one file of Vortex or QPU code; see `%s`", arguments->help);
    return !options->command != !options->path ||
           FAIL(diag, "give either `-- COMMAND...` or a file; see `%s`", arguments->help);
}

/* For a file that is no executable: if its kind is known, says what to do with it instead. */
static void advise_on(const char *path, const struct bytes *file, struct diag *diag)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists && !strchr(path, '/') && strchr(path_find_program(path).text, '/'))
        diag_set(diag, "%s is no file here; to run that program, put `--` before it", path);
    if (!exists || !S_ISREG(status.st_mode))
        return;
    if (text_has_ending(path, ".cl") || text_has_ending(path, ".spv"))
        diag_set(diag,
                 "%s has kernels but no launch; run a host program or a .sim file that names it, "
                 "or try `heddle analyze`",
                 path);
    else if (text_has_ending(path, ".c") || text_has_ending(path, ".cc") ||
             text_has_ending(path, ".cpp"))
        diag_set(diag, "%s is a source; compile it for Vortex with `heddle cc`", path);
    else if (text_has_ending(path, ".s") || text_has_ending(path, ".qasm") ||
             loader_for(file)->claims)
        diag_set(diag,
                 "%s is no Vortex program; QPU code is assembled by `heddle as`, and run by a host "
                 "program",
                 path);
}

/* What is only to be listed may be any target's. A machine that has machine code says whose. */
static const struct loader *choose_loader(const struct options *options, const struct bytes *file,
                                          bool only_lists)
{
    const struct target *target = target_of(options->settings.machine.isa);
    const struct loader *own = !only_lists      ? NULL
                               : target->lister ? target->lister
                                                : target->loader;
    return own ? own : loader_for(only_lists ? file : &(struct bytes){0});
}

/* The executable picks the default machine. */
static bool load_executable(struct options *options, bool only_lists, struct diag *diag)
{
    struct bytes file = {0};
    if (input_read(options->path, &file, diag))
        options->executable = choose_loader(options, &file, only_lists)
                                  ->parse(options->path, bytes_text(&file), file.size, true, diag);
    if (!options->executable && !(only_lists && choose_loader(options, &file, true)->claims))
        advise_on(options->path, &file, diag);
    bytes_free(&file);
    return options->executable &&
           settings_load(&options->settings, options->executable->machine, diag);
}

/* It also chooses the xlen, if the machine has left that open. */
static bool check_executable(struct options *options, struct diag *diag)
{
    const struct executable *executable = options->executable;
    struct machine *machine = &options->settings.machine;
    if (!executable->loader->claims && !executable->loader->suits(executable, machine->isa))
        return FAIL(diag, "%s is a program for %s, which %s cannot run; leave the machine out",
                    options->path, executable->isa_name, machine->name);
    machine->xlen = machine->xlen ? machine->xlen : executable->xlen;
    return executable_check_xlen(executable, machine, options->path, diag) &&
           machine_check(machine, diag);
}

/* The capture has the default machine, and chooses the xlen if another has left that open. */
static bool load_capture(struct options *options, struct diag *diag)
{
    struct machine *machine = &options->settings.machine;
    if (!(options->capture = capture_open(options->path, diag)) ||
        !settings_load_for(&options->settings, &options->capture->machine, diag))
        return false;
    if (!machine->xlen && machine->isa->has_rv64 && !capture_is_of_kernel(options->capture))
        machine->xlen = options->capture->machine.xlen;
    return !settings_capture(&options->settings) ||
           FAIL(diag, "%s is a capture already; leave --capture out", options->path);
}

/* No report may take the place of another, or of an input. */
static bool check_report(const struct options *options, enum option_file report, struct diag *diag)
{
    const char *path = options->files[report];
    const char *program = options->command ? options->command[0] : NULL;
    const char *machine = getenv(MACHINE_VARIABLE);
    for (enum option_file other = report + 1; other < FILE_COUNT; other++)
        if (!output_spares(path, options->files[other], diag))
            return false;
    return (!machine || machine_find_builtin(machine) || output_spares(path, machine, diag)) &&
           output_spares(path, options->source, diag) &&
           output_spares(path, program && strchr(program, '/') ? program : options->path, diag) &&
           report_file_check(path, (enum report_format)report, diag);
}

static bool check_reports(const struct options *options, bool are_written, struct diag *diag)
{
    for (enum option_file report = 0; report < SUPPRESSIONS_FILE; report++) {
        if (options->files[report] && !are_written)
            complain("warning: dis writes no report to %s", options->files[report]);
        else if (options->files[report] && !check_report(options, report, diag))
            return false;
    }
    return true;
}

/* The folder goes to COMMAND by its full name, which stays right if that changes its own. */
static bool prepare_folder(const char *folder, const char *variable, const char *contents,
                           struct diag *diag)
{
    return !folder[0] ||
           (folder_create(folder) && access(path_format("%s/.", folder).text, W_OK) == 0 &&
            setenv(variable, folder, true) == 0) ||
           FAIL(diag, "cannot save %s in %s: %m", contents, folder);
}

/* So does the sysroot, whose programs have a board's GPU unless the machine is named. */
static bool load_settings(struct options *options, struct diag *diag)
{
    struct settings *settings = &options->settings;
    if (!settings_load(settings, DEFAULT_MACHINE, diag))
        return false;
    if (!settings->sysroot.text[0])
        return true;
    return (setenv(SYSROOT_VARIABLE, settings->sysroot.text, true) == 0 || FAIL_NO_MEMORY(diag)) &&
           (options->path || settings_load(settings, DEFAULT_BOARD, diag));
}

static bool check_debugging(const struct options *options, struct diag *diag)
{
    if (!options->debugs)
        return (!options->gdb && !options->commands) ||
               FAIL(diag, "--%s is for `heddle debug`", options->gdb ? "gdb" : "commands");
    if (options->gdb && options->commands)
        return FAIL(diag, "with --gdb the commands are GDB's; leave --commands out");
    if (options->gdb && !target_of(options->settings.machine.isa)->inspector->describe_for_gdb)
        return FAIL(diag, "--gdb is for Vortex, and the machine is %s; use the prompt",
                    options->settings.machine.name);
    return !options->settings.timeout ||
           FAIL(diag, "a launch that is debugged has no timeout; press Ctrl-C to stop it");
}

static bool check_verb(const struct options *options, struct diag *diag)
{
    if (!check_debugging(options, diag))
        return false;
    if (options->checking_option && !options->settings.checks)
        return FAIL(diag, "--%s is for `heddle check`", options->checking_option);
    if (options->profiling_option && !options->settings.profiles)
        return FAIL(diag, "--%s is for `heddle profile`", options->profiling_option);
    if (options->files[PERFETTO_FILE] && options->settings.counts_only)
        return FAIL(diag, "--perfetto needs cycles; leave --counters-only out");
    return !options->choosing_option || settings_observe(&options->settings) ||
           settings_capture(&options->settings) ||
           FAIL(diag, "--%s is for `heddle check` and `heddle profile`, or goes with --capture",
                options->choosing_option);
}

static bool load_input(struct options *options, bool only_lists, struct diag *diag)
{
    const char *path = options->path;
    bool is_sim = path && !only_lists && text_has_ending(path, ".sim"),
         is_capture = path && text_has_ending(path, CAPTURE_ENDING);
    if (is_capture && !load_capture(options, diag))
        return false;
    bool has_kernel = is_capture && capture_is_of_kernel(options->capture);
    if (options->source && !has_kernel)
        return FAIL(diag, "--source is for the capture of an OpenCL kernel");
    if (options->build_options && !is_sim && !has_kernel)
        return FAIL(diag, "--build-options is for a .sim file or the capture of an OpenCL kernel; "
                          "a program gives its own options");
    return is_capture || (path && !is_sim ? load_executable(options, only_lists, diag)
                                          : load_settings(options, diag));
}

static bool parse(struct options *options, struct arguments *arguments, bool only_lists)
{
    struct diag *diag = arguments->diag;
    if (!check_reports(options, !only_lists, diag))
        return false;
    if (only_lists && !settings_load(&options->settings, DEFAULT_MACHINE, diag))
        return false;
    const struct settings *settings = &options->settings;
    return load_input(options, only_lists, diag) &&
           arguments_apply_keys(arguments, &options->settings.machine) &&
           settings_check(settings, diag) && check_verb(options, diag) &&
           (!options->executable || check_executable(options, diag)) &&
           (options->path || host_pass_keys(arguments)) &&
           prepare_folder(settings->sources_folder.text, SOURCES_VARIABLE, "sources", diag) &&
           prepare_folder(settings->capture_folder.text, CAPTURE_VARIABLE, "captures", diag);
}

bool options_parse(struct options *options, char **argv, struct diag *diag)
{
    *options = (struct options){.debugs = same_text(argv[0], "debug")};
    bool only_lists = same_text(argv[0], "dis");
    struct path hint = path_format("heddle %s --help", argv[0]);
    struct bytes help = {0};
    help_for_verb(argv[0], &help);
    struct arguments arguments = {OPTIONS,           "",         take, hint.text, diag,
                                  bytes_text(&help), !only_lists};
    bool parsed =
        take_words(options, &arguments, argv, only_lists) && parse(options, &arguments, only_lists);
    ARRAY_FREE(arguments.keys);
    bytes_free(&help);
    if (!parsed)
        options_free(options);
    return parsed;
}

void options_free(struct options *options)
{
    executable_free(options->executable);
    capture_close(options->capture);
}
