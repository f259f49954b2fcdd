/* getopt_long for the verbs, with heddle's messages. Options and operands may come in any order. An
 * option has to be written in full, so that neither a typo nor a new option changes its meaning. */
#pragma once

#include "base/array.h"
#include "machine/machine.h"

#include <getopt.h>

/* What a word is. A short option is its letter, and a verb numbers its own from OWN_OPTION on. */
enum { OPERAND = 1, BUILD_OPTION, SET_OPTION = 256, OWN_OPTION };

#define HELP_AND_END {"help", no_argument, NULL, 'h'}, {0}

struct arguments {
    const struct option *options; /* ends in HELP_AND_END */
    const char *letters;          /* the short options besides -h, each with a value: "o:" */
    /* Gets all but --help and --set. `value` is NULL for an option that has none. */
    bool (*take)(void *request, int id, const char *value, const struct arguments *arguments);
    const char *help; /* the command line that explains them */
    struct diag *diag;
    const char *help_text; /* for --help; laid out as help.h says */
    bool takes_command;    /* after `--`, in place of more operands */

    const char *name;         /* of the option that is being taken */
    char **command;           /* ends in NULL */
    ARRAY(const char *) keys; /* of --set, which wait since --machine may follow them */
    bool wants_help, has_unknown;
};

/* With these among its letters, a verb gets them, their values and any other word with one dash as
 * a BUILD_OPTION each. */
#define BUILD_LETTERS "D:U:I:"

/* `argv` starts with the verb. Only once in a process, which ends here after --help. */
bool arguments_read(struct arguments *arguments, char **argv, void *request);

bool arguments_apply_keys(const struct arguments *arguments, struct machine *machine);
