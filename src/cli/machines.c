#include "base/text.h"
#include "cli/arguments.h"
#include "cli/cli.h"
#include "machine/occupancy.h"

#include <stdio.h>

#define USAGE "usage: heddle machines [NAME]"

static const char HELP[] = USAGE
    "\n"
    "\n"
    "Lists the built-in machines, or prints one as a machine file. NAME may also be such a file,\n"
    "which is then printed with every key.\n"
    "\n"
    "example:\n"
    "  heddle machines warp32 > mine.ini && heddle run --machine mine.ini -- clinfo\n";

static int list_machines(void)
{
    for (const struct builtin_machine *builtin = builtin_machines; builtin->name; builtin++) {
        struct machine machine;
        struct diag diag;
        if (!machine_load(&machine, builtin->name, &diag))
            return complain("%s", diag.message);
        printf("%-15s %s: %u core%s, %u warp%s of %u lanes", machine.name, machine.description,
               machine.cores, PLURAL(machine.cores), machine.warps, PLURAL(machine.warps),
               machine.lanes);
        if (machine.flops_per_clock)
            printf(", %g GFLOPS", peak_gflops(&machine, machine.flops_per_clock));
        putchar('\n');
    }
    return EXIT_FINE;
}

/* A built-in machine keeps its comments, which say where each number comes from. */
static int print_machine(const char *name)
{
    const struct builtin_machine *builtin = machine_find_builtin(name);
    if (builtin) {
        fputs(builtin->file, stdout);
        return EXIT_FINE;
    }
    struct machine machine;
    struct diag diag;
    if (!machine_load(&machine, name, &diag))
        return complain("%s", diag.message);
    struct bytes file = {0};
    machine_print(&machine, &file);
    fputs(bytes_text(&file), stdout);
    bytes_free(&file);
    return EXIT_FINE;
}

static bool take_name(void *request, int id, const char *value, const struct arguments *arguments)
{
    const char **name = request;
    if (id != OPERAND || *name)
        return FAIL(arguments->diag, USAGE);
    *name = value;
    return true;
}

int command_machines(char **argv)
{
    static const struct option OPTIONS[] = {HELP_AND_END};
    const char *name = NULL;
    struct diag diag;
    struct arguments arguments = {OPTIONS, "", take_name, "heddle machines --help", &diag, HELP};
    if (!arguments_read(&arguments, argv, (void *)&name))
        return complain("%s", diag.message);
    return name ? print_machine(name) : list_machines();
}
