#include "device/capturing.h"

#include "device/kernel_capture.h"

#include <inttypes.h>

static void save_launch(const struct settings *settings, const char *name, struct bytes *out)
{
    struct bytes machine = {0}, instructions = {0};
    machine_print(&settings->machine, &machine);
    for (uint32_t i = 0; i < settings->plugins.instruction_count; i++)
        bytes_printf(&instructions, "%s%s", i ? " " : "",
                     settings->plugins.instructions[i].definition->name);
    bytes_put_text(out, name);
    bytes_put_text(out, bytes_text(&machine));
    bytes_put_text(out, bytes_text(&instructions));
    bytes_put_u32(out, settings->checks     ? CAPTURED_BY_CHECK
                       : settings->profiles ? CAPTURED_BY_PROFILE
                                            : CAPTURED_BY_RUN);
    out->failed |= machine.failed || instructions.failed;
    bytes_free(&machine);
    bytes_free(&instructions);
}

/* A kernel's name may be a path, or a signature of C++. A shell needs no quotes for the result. */
static struct path choose_path(const struct settings *settings, const char *name)
{
    static const char PLAIN[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.@+-";
    static struct run_counter captures = {CAPTURE_COUNTER};
    enum { LONGEST_NAME = 100 };
    struct path kernel = path_format("%.*s", LONGEST_NAME, basename(name));
    for (char *at = kernel.text; *(at += strspn(at, PLAIN));)
        *at = '_';
    return path_format("%s/%" PRIu64 "-%s" CAPTURE_ENDING, settings->capture_folder.text,
                       run_counter_next(&captures, settings->journal.folder.text), kernel.text);
}

static void report_failure(const struct capturing *capturing, const struct settings *settings,
                           struct diag *diag)
{
    diag_locate(diag, "cannot write %s", capturing->path.text);
    journal_failure(&settings->journal, diag->message);
}

void capturing_begin(struct capturing *capturing, const struct settings *settings, struct gpu *gpu)
{
    struct capture_writer *writer = &capturing->writer;
    const struct capturer *capturer = gpu->target->capturer;
    struct saved_job saved = {
        writer, path_format("%.*s", PATH_MAX - 1, gpu->job.name ? gpu->job.name : "")};
    struct diag diag;
    bool is_saved = (!gpu->job.dispatch || kernel_save(gpu, &saved, &diag)) &&
                    (!capturer || capturer->save(gpu, &saved, &diag));
    capturing->path = choose_path(settings, saved.name.text);
    capturing->outputs = saved.outputs;
    capturing->has_host_written = false;
    save_launch(settings, saved.name.text, &writer->sections[SECTION_LAUNCH]);
    BYTES_PUT_ARRAY(&writer->sections[SECTION_OUTPUTS], saved.outputs);
    capturing->is_busy = is_saved &&
                         (folder_create(settings->capture_folder.text) || FAIL(&diag, "%m")) &&
                         capture_write(writer, capturing->path.text, &diag);
    if (capturing->is_busy)
        return;
    report_failure(capturing, settings, &diag);
    capturing_abandon(capturing);
}

static void save_results(struct capturing *capturing, struct gpu *gpu)
{
    uint8_t page[GUEST_PAGE];
    EACH (output, capturing->outputs)
        for (uint64_t address = output->start - output->start % GUEST_PAGE;
             address < region_end(*output); address += GUEST_PAGE) {
            gpu_read_page(gpu, (uint32_t)address, page);
            capture_add_page(&capturing->writer, SECTION_RESULTS, (uint32_t)address, page);
        }
}

void capturing_end(struct capturing *capturing, const struct settings *settings, struct gpu *gpu,
                   bool is_completed)
{
    if (!capturing->is_busy)
        return;
    struct capture_ending ending = {is_completed, capturing->has_host_written, gpu->printed};
    bytes_append(&capturing->writer.sections[SECTION_ENDING], &ending, sizeof ending);
    if (is_completed)
        save_results(capturing, gpu);
    struct diag diag;
    if (!capture_write(&capturing->writer, capturing->path.text, &diag))
        report_failure(capturing, settings, &diag);
    capturing_abandon(capturing);
}

void capturing_abandon(struct capturing *capturing)
{
    capture_writer_free(&capturing->writer);
    ARRAY_FREE(capturing->outputs);
    capturing->is_busy = false;
}
