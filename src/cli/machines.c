#include "base/text.h"
#include "cli/cli.h"
#include "machine/occupancy.h"

#include <stdio.h>

static int list_machines(void)
{
    for (const struct builtin_machine *builtin = builtin_machines; builtin->name; builtin++) {
        struct machine machine;
        struct diag diag;
        if (!machine_load(&machine, builtin->name, &diag))
            return complain("%s", diag.message);
        printf("%-15s %s: %u core%s, %u warps of %u lanes", machine.name, machine.description,
               machine.cores, PLURAL(machine.cores), machine.warps, machine.lanes);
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

int command_machines(char **argv)
{
    if (!argv[1])
        return list_machines();
    if (argv[2])
        return complain("usage: heddle machines [NAME]");
    return same_text(argv[1], "--help") ? print_help() : print_machine(argv[1]);
}
