/* Where the debugger's commands come from: a terminal, with editing and history, or a file. */
#pragma once

#include "base/bytes.h"
#include "base/diag.h"

#include <stdio.h>

struct prompt {
    FILE *in, *out;
    struct editline *editor; /* NULL unless it is a terminal */
    struct history *history;
    struct bytes line, last;
};

/* `path` may be NULL. Then a program that has a standard input of its own leaves only the terminal,
 * if there is one. It must be closed either way. */
bool prompt_open(struct prompt *prompt, const char *path, bool spares_input, struct diag *diag);
void prompt_close(struct prompt *prompt);

/* The next command, until the next call. NULL at the end, or if a signal asks us to end. */
const char *prompt_read(struct prompt *prompt);
void prompt_print(const struct prompt *prompt, const char *text);
