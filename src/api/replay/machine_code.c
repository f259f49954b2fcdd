/* Replays a launch of machine code, which its target restores. */
#include "api/replay/parts.h"
#include "base/limit.h"
#include "compiler/toolchain/kept_files.h"
#include "device/launcher.h"
#include "report/terminal.h"

struct code_replay {
    const struct replay_request *request;
    const struct settings *settings;
    const struct capturer *capturer;
    struct memory memory;
    struct launcher launcher;
    struct sources *files;
    struct restored_job restored;
    struct output *outputs;
    struct diag diag;
};

static bool open_gpu(struct code_replay *replay)
{
    const struct machine *machine = &replay->settings->machine,
                         *captured = &replay->request->capture->machine;
    const struct target *target = target_of(machine->isa);
    struct gpu_setup setup = {.isa = machine->isa, .memory = &replay->memory};
    if (!target_of(captured->isa)->capturer)
        return FAIL_DAMAGED(&replay->diag, "it has no program");
    if (target != target_of(captured->isa))
        return FAIL(&replay->diag,
                    "it has machine code for %s, which %s cannot run; leave the machine out",
                    captured->isa->name, machine->name);
    replay->capturer = target->capturer;
    return limits_allow(launcher_reservation(replay->settings, machine->isa), &replay->diag) &&
           memory_open(&replay->memory, &replay->diag) &&
           launcher_open(&replay->launcher, replay->settings, setup, &replay->diag);
}

static bool restore(struct code_replay *replay)
{
    const struct capture *capture = replay->request->capture;
    if (!(replay->files = sources_create(NULL, 0)) || !(replay->outputs = outputs_create(capture)))
        return FAIL_NO_MEMORY(&replay->diag);
    if (!sources_keep_files(replay->files, capture_reader(capture, SECTION_FILES), false))
        return FAIL_DAMAGED(&replay->diag, "its source files cannot be read");
    for (uint32_t i = 0; i < capture->outputs.count; i++)
        replay->outputs[i].may_be_hosts = capture->machine.isa->board;
    replay->restored.job = (struct job){capture->name, {.all = replay->files}};
    return replay->capturer->restore(replay->launcher.gpu, capture, &replay->restored,
                                     &replay->diag);
}

static int list(const struct code_replay *replay)
{
    struct bytes text = {0};
    if (replay->capturer->listing)
        replay->capturer->listing(replay->launcher.gpu, &replay->restored, &text);
    else
        replay->capturer->list(replay->launcher.gpu, &replay->restored);
    terminal_print(stdout, &text);
    return EXIT_FINE;
}

static void save_listing(const struct code_replay *replay)
{
    struct bytes text = {0}, file = {0};
    replay->capturer->listing(replay->launcher.gpu, &replay->restored, &text);
    bytes_put_text(&file, replay->restored.job.name);
    bytes_put_text(&file, bytes_text(&text));
    replay_save_files(replay->settings, reader_of(file.data, file.size));
    bytes_free(&text);
    bytes_free(&file);
}

static int launch(struct code_replay *replay)
{
    const struct settings *settings = replay->settings;
    struct launcher *launcher = &replay->launcher;
    replay_save_files(settings, capture_reader(replay->request->capture, SECTION_FILES));
    if (settings->sources_folder.text[0] && replay->capturer->listing)
        save_listing(replay);
    if (replay->restored.caveat)
        replay_warn(settings, replay->restored.caveat);
    if (!outputs_begin(replay->outputs, replay->request, settings, launcher->gpu, &replay->diag))
        return replay_refuse(replay->request, &replay->diag);
    bool is_fine = launcher_launch(launcher, &replay->restored.job);
    if (launcher->gpu->refusal.message[0])
        return replay_refuse(replay->request, &launcher->gpu->refusal);
    int status = launcher->state == RUN_DONE
                     ? outputs_judge(replay->outputs, replay->request, launcher->gpu)
                     : EXIT_FOUND;
    return is_fine || status ? status : EXIT_FOUND;
}

int replay_machine_code(const struct replay_request *request, const struct settings *settings)
{
    struct code_replay replay = {request, settings};
    int status = !open_gpu(&replay) || !restore(&replay) ? replay_refuse(request, &replay.diag)
                 : request->only_lists                   ? list(&replay)
                                                         : launch(&replay);
    launcher_close(&replay.launcher);
    if (replay.capturer)
        replay.capturer->release(&replay.restored);
    if (replay.memory.base)
        memory_close(&replay.memory);
    sources_free(replay.files);
    free(replay.outputs);
    return status;
}
