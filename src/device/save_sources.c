#include "device/save_sources.h"

#include "compiler/toolchain/save.h"
#include "report/terminal.h"

void save_sources(const struct settings *settings, struct sources *sources)
{
    if (!settings->sources_folder.text[0])
        return;
    struct bytes warnings = {0};
    struct diag diag;
    bool is_saved = sources_save(sources, settings->sources_folder.text, &warnings, &diag);
    terminal_print(stderr, &warnings);
    if (!is_saved)
        journal_failure(&settings->journal, diag.message);
}

void save_source(const struct settings *settings, const struct source *source)
{
    struct sources *sources = sources_create(source, 1);
    if (sources)
        save_sources(settings, sources);
    sources_free(sources);
}
