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
    "       heddle sweep --vary KEY=A,B... ...  profile on many machines; see sweep --help\n"
    "       heddle debug [options] ...          as check, and stop to look; see debug --help\n"
    "       heddle analyze [options] FILE.cl    divergence and occupancy; see analyze --help\n"
    "       heddle diff OLD.json NEW.json       compare two reports; also --fail-above PERCENT\n"
    "       heddle cc [options] FILE... -o F    compile C or OpenCL C for Vortex; see cc --help\n"
    "       heddle as [--machine M] FILE [-o F] assemble QPU code, to raw words or a hex list\n"
    "       heddle dis [--machine M] FILE       disassemble Vortex, QPU or Rogue code\n"
    "       heddle sysroot DIR [PACKAGE...]     fetch the libraries that ARM programs need\n"
    "       heddle machines [NAME]              list the machines, or print one as a file\n"
    "       heddle demo                         run, check and profile the built-in examples\n"
    "       heddle --help | --version\n"
    "\n"
    "options of run, check and profile:\n"
    "  --machine NAME|FILE    the GPU to simulate (default: rogue-gt7600, or an executable's)\n"
    "  --set KEY=VALUE        override a key of the machine, such as lanes; may be repeated\n"
    "  --sysroot DIR          run ARM programs under qemu, with the libraries in DIR\n"
    "  --plugin FILE.so       add your own instructions and counters to Vortex; may be repeated\n"
    "  --threads N            host threads (default: all)\n"
    "  --timeout SECONDS      stop a launch that runs longer, and say where each warp is\n"
    "  --trace[=FILTER]       print each instruction; a filter is like "
    "core=0,warp=1,function=f\n"
    "  --json FILE            write the launches and findings as JSON\n"
    "  --html FILE            write them, and any profile, as one self-contained page\n"
    "  --sarif FILE           write the findings for a code-scanning page\n"
    "  --suppressions FILE    findings to accept, one KIND:PATTERN to a line\n"
    "  --allow-no-launch      let a check or a profile pass although no kernel has started\n"
    "  --kernel PATTERN       check or profile only kernels that match this glob; may be repeated\n"
    "  --launches FIRST[-LAST]  and only these of their launches, from 1; the others just run\n"
    "  --assume-lockstep      check only: accept races that the lanes of a warp order by going in "
    "step\n"
    "  --counters-only        profile only: exact counters and no cycles, in far less time\n"
    "  --no-sampling          profile only: time all groups of a large launch, and not a sample\n"
    "  --model-clock          profile only: COMMAND's own clocks show the model's time, for a "
    "tuner\n"
    "  --save-sources DIR     write each program's source there, under its name in reports\n"
    "  --build-options TEXT   OpenCL's build options, such as -DN=4, for a .sim file or a capture\n"
    "  --capture DIR          write each chosen launch as DIR/N-KERNEL.launch\n"
    "  --source FILE          replay the capture of an OpenCL kernel with this source\n"
    "  --quiet                print findings only: no summary and no progress\n"
    "  --engine ENGINE        auto (default) compiles hot code in the background, native compiles\n"
    "                         before it runs, and interpreter never does\n"
    "  --no-atomic-optimizer  leave atomics as written; else a warp combines those at one address\n"
    "\n"
    "examples:\n"
    "  heddle run -- ./my-program input.dat\n"
    "  heddle run --machine warp32 --json report.json -- python3 train.py\n"
    "  heddle run --set lanes=16 --timeout 10 kernel.sim\n"
    "  heddle run --set cores=4 --set lanes=32 program.elf\n"
    "  heddle run --machine vortex-2.3 -- ./host\n"
    "  heddle check --machine videocore7 --sysroot pi -- ./my-arm-vulkan-program\n"
    "  heddle machines warp32 > mine.ini && heddle run --machine mine.ini -- clinfo\n"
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
    fputs(text ? text : HELP, stdout);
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
        exit_with_help(NULL);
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
