/* Opening and closing a machine. */
#include "api/library/state.h"

const char *heddle_version(void)
{
    return HEDDLE_VERSION;
}

/* `value` may be NULL, and messages call it `field`. */
static bool apply(struct settings *settings, const char *variable, const char *field,
                  const char *value, struct diag *diag)
{
    return !value || settings_apply(settings, variable, value, diag) || FAIL_AT(diag, "%s", field);
}

static bool make_settings(struct settings *settings, const heddle_options *options,
                          struct diag *diag)
{
    static const enum engine ENGINES[] = {[HEDDLE_AUTO] = ENGINE_AUTO,
                                          [HEDDLE_INTERPRETER] = ENGINE_INTERPRETER,
                                          [HEDDLE_NATIVE] = ENGINE_NATIVE};
    if (!settings_start(settings, options->machine ? options->machine : DEFAULT_MACHINE, diag))
        return false;
    settings->machine.address_bits = 32; /* as in all of heddle.h */
    settings->engine = ENGINES[options->engine];
    settings->timeout = options->timeout_ms * MILLISECOND;
    settings->profiles = options->mode == HEDDLE_PROFILE;
    settings->toolchain.keeps_atomics = options->no_atomic_optimizer;
    struct path threads = path_format("%u", options->threads);
    return apply(settings, SET_VARIABLE, "set", options->set, diag) &&
           apply(settings, THREADS_VARIABLE, "threads", options->threads ? threads.text : NULL,
                 diag) &&
           apply(settings, CACHE_VARIABLE, "cache", options->cache, diag) &&
           apply(settings, CHECK_VARIABLE, "mode", options->mode == HEDDLE_CHECK ? "1" : NULL,
                 diag) &&
           settings_check(settings, diag);
}

/* VideoCore IV takes the top two bits of an address to choose a cache. */
enum { BUS_MEMORY_END = 1 << 30 };

static heddle_error *open_parts(heddle_machine *machine, struct settings *settings)
{
    struct diag diag;
    if (!results_open(&machine->results, settings))
        return error_no_memory();
    if (!device_open(&machine->device, settings, &diag))
        return error_new(HEDDLE_NO_MEMORY, "%s", diag.message);
    if (settings->machine.isa->executable_base)
        machine->device.memory.end = settings->machine.isa->executable_base;
    if (isa_has_mailbox(settings->machine.isa))
        machine->device.memory.end = BUS_MEMORY_END;
    return NULL;
}

heddle_error *heddle_open(const heddle_options *options, heddle_machine **machine)
{
    static const heddle_options DEFAULTS;
    options = options ? options : &DEFAULTS;
    REQUIRE(machine);
    *machine = NULL;
    REQUIRE(options->mode <= HEDDLE_PROFILE);
    REQUIRE(options->engine <= HEDDLE_NATIVE);
    REQUIRE(IS_UNUSED(options->reserved));
    struct settings settings;
    struct diag diag;
    if (!make_settings(&settings, options, &diag))
        return REFUSAL("%s", diag.message);
    heddle_machine *opened = calloc(1, sizeof *opened);
    if (!opened)
        return error_no_memory();
    heddle_error *error = open_parts(opened, &settings);
    if (error) {
        results_close(&opened->results);
        free(opened);
    } else {
        *machine = opened;
    }
    return error;
}

heddle_error *heddle_get_key(const heddle_machine *machine, const char *key, uint64_t *value)
{
    REQUIRE(machine && key && value);
    uint32_t number;
    struct diag diag;
    if (!machine_get(&machine->device.settings.machine, key, &number, &diag))
        return REFUSAL("%s", diag.message);
    *value = number;
    return NULL;
}

void heddle_close(heddle_machine *machine)
{
    if (!machine)
        return;
    while (machine->programs.count)
        heddle_unload(machine->programs.at[machine->programs.count - 1]);
    launcher_close(&machine->launcher);
    if (machine->own_memory.base)
        memory_close(&machine->own_memory);
    device_close(&machine->device);
    results_close(&machine->results);
    ARRAY_FREE(machine->programs);
    ARRAY_FREE(machine->buffers);
    free(machine);
}
