/* heddle dis. */
#include "cli/cli.h"
#include "cli/options.h"

int command_dis(char **argv)
{
    struct options options;
    struct diag diag;
    if (!options_parse(&options, argv, &diag))
        return complain("%s", diag.message);
    struct replay_request replay = options_replay(&options);
    replay.only_lists = true;
    int status = options.capture ? replay_capture(&replay, &options.settings) : EXIT_FINE;
    if (options.executable)
        options.executable->loader->list(options.executable, options.settings.machine.isa,
                                         &options.settings.plugins);
    options_free(&options);
    return status;
}
