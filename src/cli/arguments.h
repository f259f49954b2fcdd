/* Reads the words of a subcommand whose options stand in a table. */
#pragma once

#include "base/array.h"
#include "machine/machine.h"

struct arguments {
    char **next;      /* ends in NULL */
    const char *help; /* the command line that explains them */
    struct diag *diag;
    ARRAY(const char *) keys; /* of --set, which wait since --machine may follow them */
};

/* The row for the word "NAME" or "NAME=VALUE", or NULL. A row's first member is its name. */
#define ARGUMENTS_FIND(arguments, word, table) \
    arguments_find(arguments, word, table, COUNT_OF(table), sizeof *(table))

const void *arguments_find(struct arguments *arguments, const char *word, const void *rows,
                           size_t count, size_t row_size);

/* What follows the word's "=", or else the next word unless that is an option. NULL if there is
 * none. */
const char *arguments_take_value(struct arguments *arguments, const char *word);
/* False if the word has a value. */
bool arguments_take_flag(struct arguments *arguments, const char *word);

bool arguments_keep_key(struct arguments *arguments, const char *assignment);
bool arguments_apply_keys(const struct arguments *arguments, struct machine *machine);
