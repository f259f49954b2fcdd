/* The heddle command. */
#pragma once

#include "api/exit_status.h"
#include "base/diag.h"

/* Each takes the arguments from its own name to a final NULL, and returns the exit status. */
int command_run(char **argv);
int command_debug(char **argv);
int command_machines(char **argv);
int command_sysroot(char **argv);
int command_as(char **argv);
int command_dis(char **argv);
int command_cc(char **argv);
int command_analyze(char **argv);
int command_diff(char **argv);
int command_sweep(char **argv);
int command_demo(char **argv);

_Noreturn void exit_with_help(const char *text);

/* Prints "heddle: " and the message, and returns EXIT_USAGE. */
#define complain(...) diag_print(EXIT_USAGE, __VA_ARGS__)
