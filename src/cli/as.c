/* heddle as. */
#include "base/input.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "report/terminal.h"
#include "target/target.h"

static int write_code(const struct executable *executable, const char *path)
{
    struct bytes file = {0};
    executable->loader->encode(executable, path, &file);
    int status = output_write(path, &file);
    bytes_free(&file);
    return status;
}

static bool load_machine(struct machine *machine, const char *name, struct diag *diag)
{
    if (!machine_load(machine, name, diag))
        return false;
    const struct loader *loader = target_of(machine->isa)->loader;
    return (loader && loader->assemble) ||
           FAIL(diag, "only QPU code can be assembled, and %s is no VideoCore", machine->name);
}

static int assemble(const char *path, const char *output, const char *machine_name)
{
    struct bytes text = {0}, log = {0};
    struct machine machine;
    struct executable *executable = NULL;
    struct diag diag;
    if (!output_check(output, &diag) || !output_spares(output, path, &diag) ||
        !load_machine(&machine, machine_name, &diag) || !input_read_text(path, &text, &diag))
        complain("%s", diag.message);
    else
        executable =
            target_of(machine.isa)->loader->assemble(machine.isa, path, bytes_text(&text), &log);
    terminal_print(stderr, &log);
    int status = executable ? write_code(executable, output) : EXIT_USAGE;
    executable_free(executable);
    bytes_free(&text);
    return status;
}

#define USAGE "usage: heddle as [--machine MACHINE] FILE [-o OUTPUT]"

static const char HELP[] =
    USAGE "\n"
          "\n"
          "Assembles QPU code for a VideoCore.\n"
          "\n"
          "options:\n"
          "  --machine NAME|FILE  the VideoCore (default: " DEFAULT_ASSEMBLED
          ", or videocore4 for .qasm)\n"
          "  -o OUTPUT            raw words; a hex list for .hex, .txt and stdout, the default\n";

struct request {
    const char *path, *output, *machine;
};

static bool take(void *context, int id, const char *value, const struct arguments *arguments)
{
    struct request *request = context;
    if (id == 'o')
        request->output = value;
    else if (id != OPERAND)
        request->machine = value;
    else if (!request->path)
        request->path = value;
    else
        return FAIL(arguments->diag, "unexpected '%s'; " USAGE, value);
    return true;
}

int command_as(char **argv)
{
    static const struct option OPTIONS[] = {{"machine", required_argument, NULL, OWN_OPTION},
                                            HELP_AND_END};
    struct request request = {.output = "-"};
    struct diag diag;
    struct arguments arguments = {OPTIONS, "o:", take, "heddle as --help", &diag, HELP};
    if (!arguments_read(&arguments, argv, &request))
        return complain("%s", diag.message);
    if (!request.path)
        return complain(USAGE);
    const char *usual =
        text_has_ending(request.path, ".qasm") ? DEFAULT_FOR_QASM : DEFAULT_ASSEMBLED;
    return assemble(request.path, request.output, request.machine ? request.machine : usual);
}
