#include "cli/help.h"

#include "base/text.h"

enum { RUN = 1, CHECK = 2, PROFILE = 4, DEBUG = 8, DIS = 16 };
enum { LAUNCHERS = RUN | CHECK | PROFILE | DEBUG, OBSERVERS = LAUNCHERS & ~RUN };

static const struct option_help {
    unsigned verbs;
    const char *form, *meaning;
} OPTIONS[] = {
    {DEBUG, "--commands FILE", "read the commands from FILE, and not from the terminal or a pipe"},
    {DEBUG, "--gdb -|PORT", "serve GDB on the standard streams or on loopback; for Vortex"},
    {LAUNCHERS, "--machine NAME|FILE",
     "the GPU to simulate (default: rogue-gt7600, or an executable's)"},
    {DIS, "--machine NAME|FILE", "the GPU that the code is for, if the file does not tell"},
    {LAUNCHERS, "--set KEY=VALUE", "override a key of the machine, such as lanes; may be repeated"},
    {DIS, "--set KEY=VALUE", "override a key of the machine, such as xlen; may be repeated"},
    {LAUNCHERS, "--sysroot DIR", "run ARM programs under qemu, with the libraries in DIR"},
    {LAUNCHERS | DIS, "--plugin FILE.so",
     "add your own instructions and counters to Vortex; may be repeated"},
    {LAUNCHERS, "--threads N", "host threads (default: all)"},
    {LAUNCHERS & ~DEBUG, "--timeout SECONDS",
     "stop a launch that runs longer, and say where each warp is"},
    {LAUNCHERS, "--trace[=FILTER]",
     "print each instruction; a filter is like core=0,warp=1,function=f"},
    {LAUNCHERS & ~PROFILE, "--json FILE", "write the launches and findings as JSON"},
    {LAUNCHERS & ~PROFILE, "--html FILE", "write them as one self-contained page"},
    {PROFILE, "--json FILE", "write the profile as JSON, which `heddle diff` compares"},
    {PROFILE, "--html FILE", "write it as one self-contained page"},
    {PROFILE, "--perfetto FILE", "write the launches and transfers as a timeline for Perfetto"},
    {LAUNCHERS, "--sarif FILE", "write the findings for a code-scanning page"},
    {LAUNCHERS, "--suppressions FILE", "findings to accept, one KIND:PATTERN to a line"},
    {OBSERVERS, "--allow-no-launch", "pass although no kernel has started"},
    {OBSERVERS, "--kernel PATTERN", "choose only kernels that match this glob; may be repeated"},
    {OBSERVERS, "--launches FIRST[-LAST]",
     "choose only these of their launches, from 1; the others just run"},
    {CHECK | DEBUG, "--assume-lockstep",
     "accept races that the lanes of a warp order by going in step"},
    {PROFILE, "--counters-only", "give exact counters and no cycles, in far less time"},
    {PROFILE, "--no-sampling", "time all groups of a large launch, and not a sample"},
    {PROFILE, "--model-clock", "let COMMAND's own clocks show the model's time, for a tuner"},
    {LAUNCHERS, "--save-sources DIR",
     "write each program's source there, under its name in reports"},
    {LAUNCHERS, "--build-options TEXT",
     "OpenCL's build options, such as -DN=4, for a .sim file or a capture"},
    {LAUNCHERS, "--capture DIR", "write each chosen launch as DIR/N-KERNEL.launch"},
    {RUN, "--kernel PATTERN", "capture only kernels that match this glob; may be repeated"},
    {RUN, "--launches FIRST[-LAST]", "capture only these of their launches, from 1"},
    {LAUNCHERS, "--source FILE", "replay the capture of an OpenCL kernel with this source"},
    {LAUNCHERS, "--quiet", "print only findings, with no summary and no progress"},
    {LAUNCHERS, "--engine ENGINE",
     "auto (default) compiles hot code in the background, native compiles\n"
     "                           before it runs, and interpreter never does"},
    {LAUNCHERS, "--no-atomic-optimizer",
     "leave atomics as written; else a warp combines those at one address"},
};

#define LAUNCHER_USAGE(verb, purpose)                                                            \
    "usage: heddle " verb " [options] -- COMMAND...\n"                                           \
    "       heddle " verb " [options] FILE\n"                                                    \
    "\n" purpose "\n"                                                                            \
    "COMMAND is an unmodified OpenCL, Vortex or Pi program. FILE is a .sim file in Oclgrind's\n" \
    "format, a .launch that --capture has written, or a Vortex ELF, .bin, .hex or .vxbin.\n"

#define PASSES_THROUGH "A COMMAND's own non-zero status or signal passes through.\n"

static const struct verb_help {
    const char *name;
    unsigned bit;
    const char *head, *examples, *status;
} VERBS[] = {
    {"run", RUN, LAUNCHER_USAGE("run", "Runs a program's kernels on a simulated GPU."),
     "  heddle run -- ./my-program input.dat\n"
     "  heddle run --machine warp32 --json report.json -- python3 train.py\n"
     "  heddle run --set lanes=16 --timeout 10 kernel.sim\n"
     "  heddle run --set cores=4 --set lanes=32 program.elf\n"
     "  heddle run --machine vortex-2.3 -- ./host\n",
     "0 fine, 1 a fault or an executable that reports failure, 2 bad usage or "
     "input.\n" PASSES_THROUGH},
    {"check", CHECK,
     LAUNCHER_USAGE("check", "Runs a program, and reports overruns, races and uninitialised "
                             "values by source line."),
     "  heddle check --sarif bugs.sarif -- ./my-tests\n"
     "  heddle check --kernel 'scan_*' -- python3 train.py\n"
     "  heddle check --machine videocore7 --sysroot pi -- ./my-arm-vulkan-program\n",
     "0 fine, 1 an error was found, 2 bad usage or input, or an incomplete "
     "check.\n" PASSES_THROUGH},
    {"profile", PROFILE,
     LAUNCHER_USAGE("profile", "Runs a program under a timing model, and reports where its "
                               "cycles and lanes go."),
     "  heddle profile --html profile.html -- ./my-program\n"
     "  heddle profile --kernel gemm --launches 3-5 --json gemm.json -- python3 train.py\n"
     "  heddle profile --machine vortex-2.3 --perfetto timeline.json -- ./host\n",
     "0 fine, 1 a fault, 2 bad usage or input, or an incomplete profile.\n" PASSES_THROUGH},
    {"debug", DEBUG,
     LAUNCHER_USAGE("debug",
                    "Runs as `heddle check` does, and stops at breakpoints, errors, faults and "
                    "Ctrl-C.\nAt the prompt, `help` lists the commands, which are GDB's."),
     "  heddle debug kernel.sim\n"
     "  heddle debug --kernel blur -- python3 program.py\n"
     "  gdb-multiarch program.elf -ex 'target remote | heddle debug --gdb - program.elf'\n",
     "that of check for the last run; if you quit within it, 1 after an error, else 0.\n"},
    {"dis", DIS,
     "usage: heddle dis [options] FILE\n"
     "\n"
     "Lists the machine code of a Vortex executable, a QPU program, a Rogue shader or a capture.\n",
     "  heddle dis program.elf\n"
     "  heddle dis --machine videocore7 program.hex\n",
     "0 fine, 2 bad usage or input.\n"},
};

static void describe(const struct verb_help *verb, struct bytes *out)
{
    bytes_printf(out, "%s\noptions:\n", verb->head);
    for (size_t i = 0; i < COUNT_OF(OPTIONS); i++)
        if (OPTIONS[i].verbs & verb->bit)
            bytes_printf(out, "  %-23s  %s\n", OPTIONS[i].form, OPTIONS[i].meaning);
    bytes_printf(out, "\nexamples:\n%s\nExit status: %s", verb->examples, verb->status);
}

void help_for_verb(const char *verb, struct bytes *out)
{
    for (size_t i = 0; i < COUNT_OF(VERBS); i++)
        if (same_text(verb, VERBS[i].name))
            describe(&VERBS[i], out);
}
