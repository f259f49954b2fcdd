/* heddle demo: a tour of the examples that come with heddle. Each step is a command that the user
 * could type. */
#include "base/child.h"
#include "cli/arguments.h"
#include "cli/cli.h"
#include "device/settings.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct step {
    const char *title;
    char *words[6];
    int status;
} STEPS[] = {
    {"Run an unmodified OpenCL program on a PowerVR Rogue", {"heddle", "run", "--", "./collatz"}},
    {"Find the bug in a kernel that seems to work", {"heddle", "check", "reverse.sim"}, EXIT_FOUND},
    {"See where a slow kernel's cycles go", {"heddle", "profile", "--", "./gram", "gram_slow"}},
    {"Run plain C on four cores of Vortex", {"heddle", "run", "--set", "cores=4", "primes.elf"}},
    {"Run a program for the Raspberry Pi 4's GPU", {"heddle", "run", "--", "./qpu_sgemm", "256"}},
};

static void announce(const struct step *step)
{
    printf("# %s\n$", step->title);
    for (char *const *word = step->words; *word; word++)
        printf(" %s", *word);
    putchar('\n');
}

/* Its status as from waitpid, or -1 with errno. */
static int take(const struct step *step)
{
    pid_t child = fork_dependent(SIGTERM);
    if (child == 0) {
        execv(path_installed("bin/heddle").text, step->words);
        _exit(complain("cannot run heddle: %m"));
    }
    int status;
    return child > 0 && waitpid(child, &status, 0) == child ? status : -1;
}

#define USAGE "usage: heddle demo"

static const char HELP[] =
    USAGE "\n"
          "\n"
          "Runs, checks and profiles the examples that come with heddle, and shows each command.\n";

static bool take_nothing(void *request, int id, const char *value,
                         const struct arguments *arguments)
{
    (void)request, (void)id;
    return FAIL(arguments->diag, "unexpected '%s'; " USAGE, value);
}

int command_demo(char **argv)
{
    static const struct option OPTIONS[] = {HELP_AND_END};
    struct diag diag;
    struct arguments arguments = {OPTIONS, "", take_nothing, "heddle demo --help", &diag, HELP};
    if (!arguments_read(&arguments, argv, NULL))
        return complain("%s", diag.message);
    struct path folder = path_installed("examples");
    if (chdir(folder.text) != 0)
        return complain("cannot enter %s: %m; build or install heddle again", folder.text);
    /* Each step has its own machine and mode. */
    static const char *const OVERRIDES[] = {MACHINE_VARIABLE, SET_VARIABLE, TRACE_VARIABLE,
                                            CHECK_VARIABLE, PROFILE_VARIABLE};
    for (size_t i = 0; i < COUNT_OF(OVERRIDES); i++)
        unsetenv(OVERRIDES[i]);
    signal(SIGCHLD, SIG_DFL);

    for (const struct step *step = STEPS; step < STEPS + COUNT_OF(STEPS); step++) {
        announce(step);
        if (fflush(stdout) != 0)
            return complain("cannot write the output: %m");
        int status = take(step);
        if (status < 0)
            return complain("cannot start a process: %m");
        if (!WIFEXITED(status) || WEXITSTATUS(status) != step->status)
            return complain("that step of the demo has failed");
        putchar('\n');
    }
    printf("These programs and their sources are in %s.\nSee `heddle --help` for more.\n",
           folder.text);
    return EXIT_FINE;
}
