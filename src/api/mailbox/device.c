#include "api/mailbox/device.h"

#include "api/mailbox/serve.h"
#include "base/limit.h"
#include "base/text.h"
#include "device/save_sources.h"
#include "report/run_lock.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

static struct pi_device device = {PTHREAD_MUTEX_INITIALIZER};

/* As with DRM, a child starts afresh. */
static void forget_parent(void)
{
    device = (struct pi_device){PTHREAD_MUTEX_INITIALIZER};
}

__attribute__((constructor)) static void handle_forks(void)
{
    pthread_atfork(NULL, NULL, forget_parent);
}

bool pi_misuse(const struct pi_device *pi, const char *call, const char *format, ...)
{
    struct diag reason;
    va_list args;
    va_start(args, format);
    vsnprintf(reason.message, sizeof reason.message, format, args);
    va_end(args);
    if (pi->settings.checks)
        journal_misuse(&pi->settings.journal,
                       (struct finding){.reason = reason.message, .call = call});
    return false;
}

static void save_listing(const struct pi_device *pi, const struct vc4_program *program)
{
    struct bytes text = {0};
    vc4_list(pi->launcher.gpu, program->address, program->length, &text);
    save_source(&pi->settings, &(struct source){program->name, bytes_text(&text)});
    bytes_free(&text);
}

bool pi_launch(struct pi_device *pi, const struct vc4_request *requests, uint32_t count,
               uint32_t flags, uint32_t milliseconds)
{
    struct launcher *launcher = &pi->launcher;
    struct vc4_program program;
    vc4_identify(launcher->gpu, requests->code, &program);
    if (pi->settings.sources_folder.text[0])
        save_listing(pi, &program);
    flags |= pi->has_launched ? 0 : VC4_FOLLOWS_RESET;
    pi->has_launched = true;
    struct job job = {.registers = {count, flags, milliseconds}, (const uint32_t *)requests};
    launcher_start_as(launcher, &job, launcher_choose(launcher, program.name, NULL));
    pi->kept_caches = VC4_KEEPS_LOOKUPS | VC4_KEEPS_UNIFORMS | VC4_KEEPS_CODE;
    launcher_complete(launcher);
    return launcher->state == RUN_DONE;
}

static bool open_parts(struct diag *diag)
{
    if (!limits_allow(launcher_reservation(&device.settings, &vc4_isa), diag) ||
        !memory_open(&device.memory, diag))
        return false;
    struct gpu_setup setup = {.isa = &vc4_isa, .memory = &device.memory};
    if (launcher_open(&device.launcher, &device.settings, setup, diag) &&
        (pi_open_memory(&device) || FAIL(diag, "cannot share the GPU's memory: %m")))
        return true;
    launcher_close(&device.launcher);
    memory_close(&device.memory);
    return false;
}

/* A program may be only probing, so another machine's lack of these nodes is no failure of the run.
 */
static int open_device(const char *node)
{
    struct settings *settings = &device.settings;
    struct diag diag;
    if (device.is_open)
        return 0;
    if (!settings_load(settings, vc4_isa.model, &diag))
        return diag_print(ENODEV, "%s", diag.message);
    if (settings->machine.isa != &vc4_isa)
        return diag_print(
            ENOENT, "the program opens %s, which %s lacks; give `--machine %s`, or no machine",
            node, settings->machine.name, vc4_isa.model);
    if (!settings_check(settings, &diag) || !open_parts(&diag)) {
        journal_refusal(&settings->journal, diag.message);
        return ENODEV;
    }
    run_lock_join(settings->journal.folder.text);
    device.is_open = true;
    return 0;
}

static int serve(const struct node_request *request, struct caller *caller, uint64_t *value)
{
    int error = open_device(request->verb <= NODE_OPEN_MEMORY ? request->device : MAILBOX_NODE);
    if (error)
        return error;
    switch (request->verb) {
    case NODE_OPEN_MEMORY:
        *value = (uint64_t)pi_share(caller, device.memory_file, request->flags, false);
        return (int)*value < 0 ? errno : 0;
    case NODE_CONTROL_MAILBOX:
        return pi_control_mailbox(&device, caller, request->command, request->address);
    case NODE_CONTROL_VCSM:
        return pi_control_vcsm(&device, caller, request->command, request->address);
    case NODE_READ_REGISTER: *value = pi_read_register(&device, (uint32_t)request->offset); break;
    case NODE_WRITE_REGISTER:
        pi_write_register(&device, (uint32_t)request->offset, (uint32_t)request->key);
        break;
    default: break;
    }
    return 0;
}

struct node_reply mailbox_serve(const struct node_request *request, struct caller *caller)
{
    struct node_reply reply = {0};
    pthread_mutex_lock(&device.lock);
    reply.error = serve(request, caller, &reply.value);
    pthread_mutex_unlock(&device.lock);
    return reply;
}

static void report_leaks(void)
{
    uint32_t count = 0;
    EACH (buffer, device.buffers)
        count += buffer->file < 0;
    struct path reason = path_format("%u buffer%s from the mailbox %s never freed; a Pi loses that "
                                     "memory until it restarts",
                                     count, PLURAL(count), count == 1 ? "is" : "are");
    if (count && device.settings.checks)
        journal_finding(&device.settings.journal,
                        &(struct finding){.kind = FINDING_LEAK,
                                          reason.text,
                                          .kernel = "",
                                          .accessor.location.file = program_invocation_short_name},
                        0);
}

/* If another thread is in a job, that launch is cut off as the process ends. */
void mailbox_finish(void)
{
    if (pthread_mutex_trylock(&device.lock) != 0)
        return;
    if (device.is_open) {
        pi_run_queue(&device);
        report_leaks();
    }
    pthread_mutex_unlock(&device.lock);
}
