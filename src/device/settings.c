#include "device/settings.h"

#include "base/text.h"

#include <sched.h>
#include <stdio.h>

enum { MOST_THREADS = 1024 };

static bool set_machine(struct settings *settings, const char *value, struct diag *diag)
{
    return machine_load(&settings->machine, value, diag);
}

/* Assignments, with commas between them. */
static bool set_keys(struct settings *settings, const char *value, struct diag *diag)
{
    for (size_t length; *value; value += length + (value[length] == ',')) {
        value += strspn(value, " ");
        length = strcspn(value, ",");
        char assignment[2 * MACHINE_TEXT_SIZE];
        snprintf(assignment, sizeof assignment, "%.*s", (int)length, value);
        if (!machine_set(&settings->machine, assignment, diag))
            return false;
    }
    return true;
}

static bool set_threads(struct settings *settings, const char *value, struct diag *diag)
{
    uint64_t threads;
    if (!text_to_count(value, &threads) || threads < 1 || threads > MOST_THREADS)
        return FAIL(diag, "expected a number from 1 to %d, not '%s'", MOST_THREADS, value);
    settings->threads = (unsigned)threads;
    return true;
}

static bool set_timeout(struct settings *settings, const char *value, struct diag *diag)
{
    double seconds;
    if (!text_to_real(value, &seconds) || !(seconds > 0 && seconds < 1e9))
        return FAIL(diag, "expected a positive number of seconds, not '%s'", value);
    settings->timeout = (uint64_t)(seconds * (double)SECOND) + 1;
    return true;
}

static bool set_engine(struct settings *settings, const char *value, struct diag *diag)
{
    static const char *const NAMES[] = {
        [ENGINE_AUTO] = "auto", [ENGINE_INTERPRETER] = "interpreter", [ENGINE_NATIVE] = "native"};
    for (enum engine engine = 0; engine < COUNT_OF(NAMES); engine++)
        if (same_text(value, NAMES[engine])) {
            settings->engine = engine;
            return true;
        }
    return FAIL(diag, "expected 'auto', 'interpreter' or 'native', not '%s'", value);
}

static bool set_isa(struct settings *settings, const char *value, struct diag *diag)
{
    for (enum host_isa isa = 0; isa < ISA_COUNT; isa++)
        if (same_text(value, host_isa_names[isa])) {
            settings->isa = isa;
            return isa <= host_isa_best() || FAIL(diag, "this CPU does not have %s", value);
        }
    return FAIL(diag, "expected 'portable', 'avx2' or 'avx512', not '%s'", value);
}

static bool set_clang(struct settings *settings, const char *value, struct diag *diag)
{
    (void)diag;
    settings->toolchain.clang = path_find_program(value);
    return true;
}

static bool set_cache(struct settings *settings, const char *value, struct diag *diag)
{
    (void)diag;
    settings->toolchain.cache =
        !value[0] || same_text(value, "off") ? (struct path){""} : path_absolute(value);
    return true;
}

static bool set_switch(bool *is_on, const char *value, struct diag *diag)
{
    *is_on = same_text(value, "1");
    return *is_on || same_text(value, "0") || FAIL(diag, "expected 0 or 1, not '%s'", value);
}

static bool set_verify(struct settings *settings, const char *value, struct diag *diag)
{
    return set_switch(&settings->toolchain.verify_divergence, value, diag);
}

static bool set_check(struct settings *settings, const char *value, struct diag *diag)
{
    if (!set_switch(&settings->checks, value, diag))
        return false;
    settings->toolchain.instruments = settings->checks;
    settings->toolchain.keeps_atomics |= settings->checks;
    return true;
}

static bool set_lockstep(struct settings *settings, const char *value, struct diag *diag)
{
    return set_switch(&settings->assumes_lockstep, value, diag);
}

static bool set_counts_only(struct settings *settings, const char *value, struct diag *diag)
{
    return set_switch(&settings->counts_only, value, diag);
}

static bool set_times_all(struct settings *settings, const char *value, struct diag *diag)
{
    return set_switch(&settings->times_all, value, diag);
}

static bool set_notes_transfers(struct settings *settings, const char *value, struct diag *diag)
{
    return set_switch(&settings->notes_transfers, value, diag);
}

static bool set_shares_clock(struct settings *settings, const char *value, struct diag *diag)
{
    return set_switch(&settings->shares_clock, value, diag);
}

static bool set_keep_atomics(struct settings *settings, const char *value, struct diag *diag)
{
    return set_switch(&settings->toolchain.keeps_atomics, value, diag);
}

static bool set_trace(struct settings *settings, const char *value, struct diag *diag)
{
    return trace_parse(&settings->trace, value, diag);
}

static bool set_profile(struct settings *settings, const char *value, struct diag *diag)
{
    return set_switch(&settings->profiles, value, diag);
}

static bool set_kernels(struct settings *settings, const char *value, struct diag *diag)
{
    return choice_set_patterns(&settings->choice, value, diag);
}

static bool set_launches(struct settings *settings, const char *value, struct diag *diag)
{
    return choice_set_range(&settings->choice, value, diag);
}

static bool set_journal(struct settings *settings, const char *value, struct diag *diag)
{
    (void)diag;
    settings->journal.folder = path_format("%s", value);
    return true;
}

static bool set_sources_folder(struct settings *settings, const char *value, struct diag *diag)
{
    settings->sources_folder = path_absolute(value);
    return value[0] || FAIL(diag, "expected the name of a folder");
}

static bool set_capture_folder(struct settings *settings, const char *value, struct diag *diag)
{
    settings->capture_folder = path_absolute(value);
    return value[0] || FAIL(diag, "expected the name of a folder");
}

static bool set_debug_folder(struct settings *settings, const char *value, struct diag *diag)
{
    settings->debug_folder = path_absolute(value);
    settings->toolchain.debugs = true;
    return settings->checks || FAIL(diag, "only `heddle debug` sets this");
}

static bool set_sysroot(struct settings *settings, const char *value, struct diag *diag)
{
    return realpath(value, settings->sysroot.text) ||
           FAIL(diag, "cannot find %s: %m; `heddle sysroot DIR` makes one", value);
}

/* Paths, with colons between them. */
static bool set_plugins(struct settings *settings, const char *value, struct diag *diag)
{
    settings->plugins = (struct plugins){0};
    for (size_t length; *value; value += length + (value[length] == ':')) {
        length = strcspn(value, ":");
        if (!plugins_add(&settings->plugins, path_format("%.*s", (int)length, value).text, diag))
            return false;
    }
    return true;
}

static const struct variable {
    const char *name;
    bool (*set)(struct settings *settings, const char *value, struct diag *diag);
} VARIABLES[] = {
    {MACHINE_VARIABLE, set_machine},
    {SET_VARIABLE, set_keys},
    {THREADS_VARIABLE, set_threads},
    {TIMEOUT_VARIABLE, set_timeout},
    {ENGINE_VARIABLE, set_engine},
    {JOURNAL_VARIABLE, set_journal},
    {TRACE_VARIABLE, set_trace},
    {"HEDDLE_ISA", set_isa},
    {"HEDDLE_CLANG", set_clang},
    {CACHE_VARIABLE, set_cache},
    {"HEDDLE_VERIFY_DIVERGENCE", set_verify},
    {LOCKSTEP_VARIABLE, set_lockstep},
    {KEEP_ATOMICS_VARIABLE, set_keep_atomics},
    {CHECK_VARIABLE, set_check}, /* it overrules the one above */
    {PROFILE_VARIABLE, set_profile},
    {COUNTERS_VARIABLE, set_counts_only},
    {NO_SAMPLING_VARIABLE, set_times_all},
    {TRANSFERS_VARIABLE, set_notes_transfers},
    {MODEL_CLOCK_VARIABLE, set_shares_clock},
    {KERNEL_VARIABLE, set_kernels},
    {LAUNCHES_VARIABLE, set_launches},
    {SOURCES_VARIABLE, set_sources_folder},
    {CAPTURE_VARIABLE, set_capture_folder},
    {DEBUG_VARIABLE, set_debug_folder},
    {SYSROOT_VARIABLE, set_sysroot},
    {PLUGINS_VARIABLE, set_plugins},
};

bool settings_apply(struct settings *settings, const char *variable, const char *value,
                    struct diag *diag)
{
    for (size_t i = 0; i < COUNT_OF(VARIABLES); i++)
        if (same_text(variable, VARIABLES[i].name))
            return VARIABLES[i].set(settings, value, diag);
    return FAIL(diag, "no such setting");
}

static unsigned available_cpus(void)
{
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        return 1;
    return (unsigned)CPU_COUNT(&cpus);
}

static struct path default_cache(void)
{
    const char *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (caches && caches[0] == '/')
        return path_format("%s/heddle", caches);
    return home && home[0] == '/' ? path_format("%s/.cache/heddle", home) : (struct path){""};
}

bool settings_start(struct settings *settings, const char *machine, struct diag *diag)
{
    *settings = (struct settings){
        .threads = available_cpus(),
        .isa = host_isa_best(),
        .toolchain = {.clang = {CLANG_PATH}, .cache = default_cache()},
    };
    return machine_load(&settings->machine, machine, diag);
}

static bool read_environment(struct settings *settings, struct diag *diag)
{
    for (size_t i = 0; i < COUNT_OF(VARIABLES); i++) {
        const char *value = getenv(VARIABLES[i].name);
        if (value && value[0] && !VARIABLES[i].set(settings, value, diag))
            return FAIL_AT(diag, "%s", VARIABLES[i].name);
    }
    return true;
}

bool settings_load(struct settings *settings, const char *default_machine, struct diag *diag)
{
    return settings_start(settings, default_machine, diag) && read_environment(settings, diag);
}

bool settings_load_for(struct settings *settings, const struct machine *default_machine,
                       struct diag *diag)
{
    if (!settings_start(settings, DEFAULT_MACHINE, diag))
        return false;
    settings->machine = *default_machine;
    return read_environment(settings, diag);
}

static struct native_tools native_tools(const struct settings *settings)
{
    return (struct native_tools){settings->toolchain.clang, settings->toolchain.cache,
                                 settings->isa, PIECE_OPS};
}

static void warn_of_interpreting(const char *why)
{
    fprintf(stderr, "heddle: warning: some code stays in the interpreter: %s\n", why);
}

struct native *settings_open_native(const struct settings *settings)
{
    struct native_tools tools = native_tools(settings);
    return native_open(settings->engine, &tools, warn_of_interpreting);
}

bool settings_check(const struct settings *settings, struct diag *diag)
{
    struct native_tools tools = native_tools(settings);
    if (settings->plugins.instruction_count + settings->plugins.counter_count &&
        !settings->machine.isa->takes_plugins)
        return FAIL(diag, "plug-ins are for Vortex, and the machine is %s", settings->machine.name);
    if (settings->engine == ENGINE_NATIVE && !native_tools_check(&tools, diag))
        return false;
    if (settings->profiles && settings->checks)
        return FAIL(diag, "a run is either checked or profiled; unset " CHECK_VARIABLE
                          " or " PROFILE_VARIABLE);
    return machine_check(&settings->machine, diag);
}
