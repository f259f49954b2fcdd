#include "base/text.h"
#include "cli/cli.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char HELP[] =
    "heddle runs GPU programs for small GPUs on this computer, without the board.\n"
    "\n"
    "usage: heddle run [options] -- COMMAND...  run an unmodified OpenCL, Vortex or Pi program\n"
    "       heddle run [options] FILE.sim       run one kernel, from Oclgrind's launch format\n"
    "       heddle run [options] EXECUTABLE     run a Vortex ELF, .bin, .hex or .vxbin\n"
    "       heddle run [options] FILE.launch    replay a launch that --capture has written\n"
    "       heddle check [options] ...          as run, and report memory bugs and races\n"
    "       heddle profile [options] ...        as run, and report where time and lanes go\n"
    "       heddle sweep --vary KEY=A,B... ...  profile on many machines\n"
    "       heddle debug [options] ...          as check, and stop to look\n"
    "       heddle analyze [options] FILE.cl    divergence and occupancy, without running\n"
    "       heddle diff OLD.json NEW.json       compare two reports\n"
    "       heddle cc [options] FILE... -o F    compile C or OpenCL C for Vortex\n"
    "       heddle as [--machine M] FILE [-o F] assemble QPU code, to raw words or a hex list\n"
    "       heddle dis [--machine M] FILE       disassemble Vortex, QPU or Rogue code\n"
    "       heddle sysroot DIR [PACKAGE...]     fetch the libraries that ARM programs need\n"
    "       heddle machines [NAME]              list the machines, or print one as a file\n"
    "       heddle demo                         run, check and profile the built-in examples\n"
    "       heddle --help | --version\n"
    "\n"
    "Each verb lists its own options, as in `heddle profile --help`.\n"
    "\n"
    "examples:\n"
    "  heddle run -- ./my-program input.dat\n"
    "  heddle check --machine videocore7 --sysroot pi -- ./my-arm-vulkan-program\n"
    "  heddle profile --html profile.html -- python3 train.py\n"
    "\n"
    "Exit status: 0 fine, 1 a fault, a finding or an executable that reports failure, 2 bad\n"
    "usage or input, or a check or profile that is incomplete. A COMMAND's own non-zero status\n"
    "or signal passes through.\n";

static int flush_output(int status)
{
    if (fflush(stdout) != 0)
        return complain("cannot write the output: %m");
    return ferror(stdout) ? complain("cannot write the output") : status;
}

void exit_with_help(const char *text)
{
    fputs(text, stdout);
    exit(flush_output(EXIT_FINE));
}

static const struct command {
    const char *name;
    int (*run)(char **argv);
} COMMANDS[] = {
    {"run", command_run},         {"check", command_run},   {"profile", command_run},
    {"analyze", command_analyze}, {"diff", command_diff},   {"cc", command_cc},
    {"as", command_as},           {"dis", command_dis},     {"machines", command_machines},
    {"demo", command_demo},       {"debug", command_debug}, {"sysroot", command_sysroot},
    {"sweep", command_sweep},
};

static int run_command(char **argv)
{
    const char *name = argv[0];
    struct spelling spelling = {.word = name};
    for (const struct command *command = COMMANDS; command < COMMANDS + COUNT_OF(COMMANDS);
         command++) {
        if (same_text(name, command->name))
            return command->run(argv);
        spelling_offer(&spelling, command->name);
    }
    if (same_text(name, "--help") || same_text(name, "-h") || same_text(name, "help"))
        exit_with_help(HELP);
    if (!same_text(name, "--version"))
        return complain("unknown command '%s'%s; see `heddle --help`", name, spelling.hint);
    puts("heddle " HEDDLE_VERSION);
    return EXIT_FINE;
}

/* Else our own files would get their numbers, and what is printed. To this process and to the
 * command they are still as good as closed. */
static void occupy_closed_streams(void)
{
    int descriptor;
    while ((descriptor = open("/", O_PATH | O_CLOEXEC)) >= 0 && descriptor <= STDERR_FILENO)
        continue;
    close(descriptor);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs(HELP, stderr);
        return EXIT_USAGE;
    }
    occupy_closed_streams();
    return flush_output(run_command(argv + 1));
}
