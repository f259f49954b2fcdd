#include "api/replay/parts.h"
#include "device/save_sources.h"

int replay_refuse(const struct replay_request *request, const struct diag *diag)
{
    return diag_print(EXIT_USAGE, "%s: %s", request->path, diag->message);
}

void replay_warn(const struct settings *settings, const char *caveat)
{
    if (settings->checks)
        journal_misuse(&settings->journal,
                       (struct finding){.reason = caveat, SEVERITY_WARNING, .call = "the capture"});
}

void replay_save_files(const struct settings *settings, struct reader files)
{
    while (settings->sources_folder.text[0] && files.left && !files.failed) {
        const char *name = reader_text(&files), *text = reader_text(&files);
        struct sources *sources = sources_create(&(struct source){name, text}, 1);
        if (sources)
            save_sources(settings, sources);
        sources_free(sources);
    }
}

int replay_capture(const struct replay_request *request, const struct settings *settings)
{
    const struct capture *capture = request->capture;
    if (capture->plugin_instructions[0] && !settings->plugins.instruction_count &&
        !request->only_lists && !request->source)
        return diag_print(EXIT_USAGE,
                          "%s: it was captured with a plug-in that has the instructions %s; give "
                          "that with --plugin",
                          request->path, capture->plugin_instructions);
    int status = capture_is_of_kernel(capture) ? replay_kernel(request, settings)
                                               : replay_machine_code(request, settings);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    return diag_print(EXIT_USAGE, "cannot write the output");
}
