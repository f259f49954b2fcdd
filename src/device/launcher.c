#include "device/launcher.h"

#include "base/limit.h"
#include "device/model_clock.h"
#include "report/run_lock.h"
#include "target/kernel.h"
#include "tools/debug/debug.h"

#include <fenv.h>
#include <inttypes.h>

/* How long the GPU runs between looks at the clock, and between reports of where its warps are. */
static const uint64_t PAUSE_PERIOD = 20 * MILLISECOND, PUBLISH_PERIOD = 100 * MILLISECOND;

static void take_finding(void *context, const struct finding *finding)
{
    struct launcher *launcher = context;
    if (launcher->gpu->is_replay || (finding->cause && launcher->manner != LAUNCH_OBSERVED))
        return;
    if (finding->is_provisional && !launcher->provisional_since)
        launcher->provisional_since = now();
    if (!finding->cause) {
        struct bytes message = {0};
        finding_describe(finding, &message);
        diag_set(&launcher->failure, "%s", bytes_text(&message));
        bytes_free(&message);
    }
    journal_finding(&launcher->settings->journal, finding, launcher->provisional_since);
    TOOLS_CALL(&launcher->gpu->tools, finding, finding);
}

static struct tools choose_tools(const struct settings *settings, const struct target *target)
{
    const struct tool *profiler =
        settings->counts_only && target->counter ? target->counter : target->profiler;
    const struct tool *wanted[] = {settings->checks     ? target->checker
                                   : settings->profiles ? profiler
                                                        : NULL,
                                   settings->trace.is_on ? &tracer : NULL,
                                   settings->debug_folder.text[0] ? &debugger : NULL};
    struct tools tools = {0};
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        if (wanted[i]) {
            tools.at[tools.count++].tool = wanted[i];
            tools.needs |= wanted[i]->needs;
        }
    return tools;
}

/* A target that keeps the state of memory itself cannot share that with a second GPU. */
static bool has_plain_runner(const struct settings *settings, const struct target *target)
{
    return settings_choose(settings) && !target->memory;
}

static bool open_runner(struct runner *runner, const struct settings *settings,
                        struct gpu_setup setup, struct tools tools, struct diag *diag)
{
    const struct target *target = target_of(setup.isa);
    *runner =
        (struct runner){{tools.needs & NEEDS_ONE_THREAD ? 1 : settings->threads},
                        tools.needs & NEEDS_INTERPRETER ? NULL : settings_open_native(settings),
                        calloc(1, target->size)};
    setup.native = runner->native;
    setup.pool = &runner->pool;
    struct gpu *gpu = runner->gpu;
    if (gpu)
        *gpu = (struct gpu){target, setup, tools};
    if (!gpu || !target->open(gpu))
        return fail_for_memory(diag, 0);
    for (struct attached_tool *each = gpu->tools.at; each < gpu->tools.at + tools.count; each++)
        if (!(each->state = each->tool->open ? each->tool->open(gpu) : gpu))
            return gpu->refusal.message[0] ? FAIL(diag, "%s", gpu->refusal.message)
                                           : fail_for_memory(diag, 0);
    return true;
}

bool launcher_open(struct launcher *launcher, const struct settings *settings,
                   struct gpu_setup setup, struct diag *diag)
{
    const struct target *target = target_of(setup.isa);
    *launcher = (struct launcher){settings, .state = RUN_DONE};
    setup.machine = &settings->machine;
    setup.host_isa = settings->isa;
    setup.trace = &settings->trace;
    setup.debug_folder = settings->debug_folder.text;
    setup.plugins = &settings->plugins;
    setup.assumes_lockstep = settings->assumes_lockstep;
    setup.counts_only = settings->counts_only;
    setup.times_all = settings->times_all || settings->trace.is_on;
    setup.report = take_finding;
    setup.context = launcher;
    bool is_open =
        open_runner(&launcher->main, settings, setup, choose_tools(settings, target), diag);
    launcher->gpu = launcher->main.gpu;
    return is_open && (!has_plain_runner(settings, target) ||
                       open_runner(&launcher->plain, settings, setup, (struct tools){0}, diag));
}

static void close_runner(struct runner *runner)
{
    struct gpu *gpu = runner->gpu;
    for (unsigned i = 0; gpu && i < gpu->tools.count && gpu->tools.at[i].state; i++)
        if (gpu->tools.at[i].tool->close)
            gpu->tools.at[i].tool->close(gpu->tools.at[i].state);
    if (gpu)
        gpu->target->close(gpu);
    free(gpu);
    native_close(runner->native);
    pool_close(&runner->pool);
}

void launcher_close(struct launcher *launcher)
{
    close_runner(&launcher->main);
    close_runner(&launcher->plain);
    capturing_abandon(&launcher->capturing);
    sources_free(launcher->files);
    launch_log_close(&launcher->log);
    launch_log_close(&launcher->queue_log);
    *launcher = (struct launcher){0};
}

uint64_t launcher_reservation(const struct settings *settings, const struct isa *isa)
{
    const struct target *target = target_of(isa);
    uint64_t own = target->reservation ? target->reservation(&settings->machine) : 0;
    return MEMORY_RESERVATION + (has_plain_runner(settings, target) ? 2 : 1) * own;
}

static void note_stage(const struct settings *settings, struct launch_log *log, const char *kernel,
                       enum launch_stage stage)
{
    if (settings_observe(settings))
        journal_launch(&settings->journal, log,
                       &(struct launch_record){kernel, "", .stage = stage});
}

void launcher_note_queue(struct launcher *launcher, const char *kernel, enum launch_stage stage)
{
    note_stage(launcher->settings, &launcher->queue_log, kernel, stage);
}

/* Whether this process holds the run lock. A forked child must take its own. */
static atomic_bool has_joined;

static void forget_joining(void)
{
    has_joined = false;
}

static void join(const struct journal *journal)
{
    if (!atomic_exchange(&has_joined, true)) {
        pthread_atfork(NULL, NULL, forget_joining);
        run_lock_join(journal->folder.text);
    }
}

enum launch_manner launcher_choose(struct launcher *launcher, const char *name, const char *alias)
{
    const struct settings *settings = launcher->settings;
    launcher->is_chosen =
        !(settings_observe(settings) || settings_capture(settings)) ||
        choice_takes(&settings->choice, settings->journal.folder.text, name, alias);
    if (launcher->is_chosen || !settings_observe(settings))
        return LAUNCH_OBSERVED;
    return launcher->plain.gpu ? LAUNCH_PLAIN : LAUNCH_MUTED;
}

/* A checker follows a muted launch, so as to know what has a value afterwards. */
static bool uses_tools(const struct launcher *launcher)
{
    return launcher->manner == LAUNCH_OBSERVED || launcher->settings->checks;
}

void launcher_start_as(struct launcher *launcher, const struct job *job, enum launch_manner manner)
{
    const struct journal *journal = &launcher->settings->journal;
    struct gpu *gpu = manner == LAUNCH_PLAIN ? launcher->plain.gpu : launcher->main.gpu;
    launcher->gpu = gpu;
    launcher->manner = manner;
    gpu->is_muted = manner != LAUNCH_OBSERVED;
    if (journal_is_kept(journal) && !atomic_load_explicit(&has_joined, memory_order_relaxed))
        join(journal);
    gpu->job = *job;
    sources_free(launcher->files);
    launcher->files = job->source.all || job->source.text ? NULL : sources_create(NULL, 0);
    gpu->job.source.all = launcher->files ? launcher->files : job->source.all;

    if (launcher->is_chosen && settings_capture(launcher->settings))
        capturing_begin(&launcher->capturing, launcher->settings, gpu);

    gpu->printed = 0;
    launcher->failure.message[0] = '\0';
    launcher->next_publish = launcher->provisional_since = 0;
    launcher->start = now();
    launcher->state = gpu->target->start(gpu) ? RUN_PAUSED : RUN_FAULTED;
    if (launcher->state != RUN_PAUSED) {
        capturing_abandon(&launcher->capturing);
        return;
    }
    note_stage(launcher->settings, &launcher->log, gpu->job.name,
               manner == LAUNCH_OBSERVED ? LAUNCH_BEGUN : LAUNCH_PASSED_OVER);
    if (uses_tools(launcher))
        TOOLS_CALL(&gpu->tools, launch_begin);
}

void launcher_start(struct launcher *launcher, const struct job *job)
{
    const char *base = job->name ? strrchr(job->name, '/') : NULL;
    launcher_start_as(launcher, job, launcher_choose(launcher, job->name, base ? base + 1 : NULL));
}

/* Where the warps are, if the launch is stopped now. The caller frees the text and the warps. */
static struct finding explain_stop(const struct launcher *launcher, enum finding_kind why,
                                   struct bytes *text)
{
    struct gpu *gpu = launcher->gpu;
    uint64_t elapsed = now() - launcher->start;
    uint64_t tenths = elapsed / (SECOND / 10); /* a whole number, which no locale changes */
    struct finding finding = {.kind = why, .seconds = (double)elapsed / (double)SECOND};
    gpu->target->list_warps(gpu, &finding);
    bytes_printf(text, "%s%s %s after %" PRIu64 ".%" PRIu64 " s", finding.groups ? "kernel " : "",
                 gpu->job.name, why == FINDING_TIMEOUT ? "timed out" : "was interrupted",
                 tenths / 10, tenths % 10);
    if (finding.groups)
        bytes_printf(text, ", with %" PRIu64 " of %" PRIu64 " groups done", finding.groups_done,
                     finding.groups);
    finding.reason = bytes_text(text);
    gpu_complete(gpu, &finding);
    return finding;
}

/* For the command to show progress, and in case this process dies. */
static void publish(const struct launcher *launcher)
{
    struct bytes text = {0};
    struct finding finding = explain_stop(launcher, FINDING_INTERRUPTED, &text);
    journal_live(&launcher->settings->journal, &finding);
    ARRAY_FREE(finding.warps);
    bytes_free(&text);
}

static bool must_stop(struct launcher *launcher, enum finding_kind *why)
{
    const struct settings *settings = launcher->settings;
    uint64_t elapsed = now() - launcher->start;
    *why =
        settings->timeout && elapsed >= settings->timeout ? FINDING_TIMEOUT : FINDING_INTERRUPTED;
    if (*why == FINDING_TIMEOUT)
        return true;
    if (launcher->gpu->is_replay || !journal_is_kept(&settings->journal) ||
        elapsed < launcher->next_publish)
        return false;
    launcher->next_publish = elapsed + PUBLISH_PERIOD;
    publish(launcher);
    return run_lock_stop_time() > launcher->start;
}

/* `stop` may be NULL. */
static void finish(struct launcher *launcher, const struct finding *stop)
{
    const struct settings *settings = launcher->settings;
    struct gpu *gpu = launcher->gpu;
    struct launch_record record = {gpu->job.name, settings->machine.name,
                                   .lanes = settings->machine.lanes,
                                   .completed = launcher->state == RUN_DONE};
    if (gpu->job.dispatch) {
        memcpy(record.global_size, gpu->job.dispatch->global_size, sizeof record.global_size);
        memcpy(record.group_size, gpu->job.dispatch->group_size, sizeof record.group_size);
    }
    if (uses_tools(launcher))
        TOOLS_CALL(&gpu->tools, launch_end, &record);
    model_clock_advance(divide_up(record.cycles * 1000, settings->machine.clock_mhz));
    if (launcher->provisional_since)
        journal_withdraw(&settings->journal, launcher->provisional_since);
    if (stop)
        take_finding(launcher, stop);
    gpu->target->finish(gpu, &record);
    launcher->state = record.completed ? RUN_DONE : RUN_FAULTED;
    capturing_end(&launcher->capturing, settings, gpu, record.completed);
    if (launcher->manner == LAUNCH_OBSERVED)
        journal_launch(&settings->journal, &launcher->log, &record);
    if (launcher->next_publish)
        journal_live(&settings->journal, NULL);
}

static void stop(struct launcher *launcher, enum finding_kind why)
{
    struct bytes text = {0};
    struct finding finding = explain_stop(launcher, why, &text);
    finish(launcher, &finding);
    ARRAY_FREE(finding.warps);
    bytes_free(&text);
}

static enum run_state advance(const struct launcher *launcher, uint64_t until)
{
    struct gpu *gpu = launcher->gpu;
    for (unsigned i = 0; uses_tools(launcher) && i < gpu->tools.count; i++) {
        const struct attached_tool *each = &gpu->tools.at[i];
        if (each->tool->schedule && each->tool->schedule(each->state, until))
            return RUN_PAUSED;
    }
    return gpu->target->run(gpu, until);
}

/* Guest code runs in the default floating-point environment, whatever the host's is. A replay never
 * returns, since the locks of its caller may be held by threads that it lacks. */
enum run_state launcher_run(struct launcher *launcher, uint64_t until)
{
    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    enum finding_kind why;
    while (launcher->state == RUN_PAUSED) {
        launcher->state = advance(
            launcher, MIN(launcher->gpu->is_replay ? UINT64_MAX : until, now() + PAUSE_PERIOD));
        TOOLS_CALL(&launcher->gpu->tools, pause, launcher->state);
        if (launcher->state != RUN_PAUSED)
            finish(launcher, NULL);
        else if (must_stop(launcher, &why))
            stop(launcher, why);
        else if (now() >= until && !launcher->gpu->is_replay)
            break;
    }
    fesetenv(&environment);
    return launcher->state;
}

bool launcher_complete(struct launcher *launcher)
{
    return launcher_run(launcher, UINT64_MAX) == RUN_DONE && !launcher->failure.message[0];
}

bool launcher_launch(struct launcher *launcher, const struct job *job)
{
    launcher_start(launcher, job);
    return launcher_complete(launcher);
}
