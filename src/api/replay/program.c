#include "api/replay/program.h"

#include "compiler/toolchain/kept_files.h"

bool replay_read_program(struct recipe *recipe, const struct replay_request *request,
                         struct diag *diag)
{
    if (!recipe_read(recipe, capture_reader(request->capture, SECTION_PROGRAM)))
        return FAIL_DAMAGED(diag, "its program cannot be read");
    if (!recipe_edit(recipe, request->source, request->build_options, diag))
        return false;
    struct sources *sources = recipe->content.sources;
    bool prefers_disk = recipe->overlay.prefers_disk;
    return (sources_keep_files(sources, recipe->overlay.headers, prefers_disk) &&
            sources_keep_files(sources, capture_reader(request->capture, SECTION_FILES),
                               prefers_disk)) ||
           FAIL_DAMAGED(diag, "its source files cannot be read");
}
