/* heddle debug: runs the program as `check` does, and stands between the process that has stopped
 * and the user or GDB. */
#include "tools/debug/debug.h"
#include "cli/cli.h"
#include "cli/debug/gdb.h"
#include "cli/debug/prompt.h"
#include "cli/run.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct front_end {
    struct attendant attendant;
    struct session *session;
    int listener;
    struct prompt prompt;
    struct gdb *gdb; /* NULL at the prompt */
    bool restarts;
};

/* Ctrl-C is ours. GDB's streams are too. */
static void prepare_child(struct attendant *attendant)
{
    const struct front_end *front = (void *)attendant;
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    sigprocmask(SIG_BLOCK, &interrupt, NULL);
    signal(SIGINT, SIG_IGN);
    if (front->gdb && front->gdb->port < 0) {
        int null = open("/dev/null", O_RDONLY | O_CLOEXEC);
        if (null >= 0)
            dup2(null, STDIN_FILENO);
        dup2(STDERR_FILENO, STDOUT_FILENO);
    }
}

/* Only a kernel can stop. So a second one ends a program that starts none. */
static void interrupt(struct attendant *attendant)
{
    struct front_end *front = (void *)attendant;
    attendant->has_cut_short |= atomic_exchange(&front->session->is_interrupted, true);
}

/* False once the stop is over. What is found after that is for the next to show. */
static bool answer(struct front_end *front, int connection, struct report *report)
{
    struct bytes text = {0};
    enum message kind = connection_receive(connection, &text);
    bool has_error = kind != MESSAGE_NONE && supervise_show_news(report);
    const char *line = kind == MESSAGE_FINDING ? (has_error ? "new" : "")
                       : kind != MESSAGE_ASK   ? NULL
                       : front->gdb            ? gdb_read(front->gdb)
                                               : prompt_read(&front->prompt);
    if (line)
        connection_send(connection, MESSAGE_LINE, line);
    else if (kind == MESSAGE_TEXT && front->gdb)
        gdb_send(front->gdb, bytes_text(&text));
    else if (kind == MESSAGE_TEXT)
        prompt_print(&front->prompt, bytes_text(&text));
    else
        front->attendant.has_cut_short = kind != MESSAGE_NONE;
    front->attendant.has_shown_error |= has_error;
    front->restarts = kind == MESSAGE_RESTART;
    bytes_free(&text);
    return line || kind == MESSAGE_TEXT;
}

static void attend(struct attendant *attendant, struct report *report)
{
    enum { PATIENCE = 20 }; /* milliseconds */
    struct front_end *front = (void *)attendant;
    bool hears_gdb = front->gdb && !front->session->is_detached;
    struct pollfd sources[] = {{front->listener, POLLIN},
                               {hears_gdb ? gdb_descriptor(front->gdb) : -1, POLLIN}};
    poll(sources, COUNT_OF(sources), PATIENCE);
    enum gdb_news news = sources[1].revents ? gdb_take_news(front->gdb) : GDB_IS_QUIET;
    front->session->is_interrupted |= news == GDB_INTERRUPTS;
    attendant->has_cut_short |= news == GDB_HAS_GONE;
    int connection = sources[0].revents ? accept4(front->listener, NULL, NULL, SOCK_CLOEXEC) : -1;
    if (connection < 0)
        return;
    while (answer(front, connection, report))
        continue;
    close(connection);
}

static int run_program(struct front_end *front, struct options *options)
{
    struct session *session = front->session;
    session->is_over = session->is_interrupted = front->restarts = false;
    session->has_run = true;
    front->attendant = (struct attendant){prepare_child, interrupt, attend};
    int child_status = 0, status = run_and_report(options, &front->attendant, &child_status);
    if (front->attendant.has_cut_short)
        return status;
    EACH_BREAKPOINT (each, session)
        if (!each->was_found && !each->is_disabled && !front->gdb)
            complain("warning: no launch had code for breakpoint %u, at %s", each->number,
                     each->text);
    return child_status <= 0         ? status
           : WIFEXITED(child_status) ? WEXITSTATUS(child_status)
                                     : 128 + WTERMSIG(child_status);
}

/* False if the user quits. */
static bool await_run(struct front_end *front)
{
    enum command_outcome outcome = COMMAND_STAYS;
    for (const char *line; outcome == COMMAND_STAYS && (line = prompt_read(&front->prompt));) {
        struct bytes out = {0};
        outcome = command_without_program(front->session, line, &out);
        prompt_print(&front->prompt, bytes_text(&out));
        bytes_free(&out);
    }
    return outcome == COMMAND_RUNS;
}

/* What is watched was a place in one run. */
static int debug_at_prompt(struct front_end *front, struct options *options)
{
    int status = EXIT_FINE;
    while (front->restarts ||
           (!front->attendant.has_cut_short && !supervise_is_told_to_end() && await_run(front))) {
        status = run_program(front, options);
        EACH_BREAKPOINT (each, front->session)
            each->number = each->kind == AT_PLACE ? each->number : 0;
    }
    return status;
}

static int debug_with_gdb(struct front_end *front, struct options *options)
{
    front->session->remote.is_on = true;
    front->session->motion.kind = TO_ANY_STATEMENT;
    int status = run_program(front, options);
    if (front->session->remote.awaits_stop)
        gdb_send(front->gdb, path_format("W%02x", status).text);
    return status;
}

static int debug_in(const char *folder, struct options *options)
{
    struct gdb gdb;
    struct diag diag;
    struct front_end front = {.session = session_create(folder),
                              connection_listen(folder),
                              .gdb = options->gdb ? &gdb : NULL};
    if (!front.session || front.listener < 0)
        return complain("cannot write to %s: %m", folder);
    bool is_open = front.gdb
                       ? gdb_open(&gdb, options->gdb, &diag)
                       : prompt_open(&front.prompt, options->commands, options->command, &diag);
    int status = !is_open ? complain("%s", diag.message)
                          : (front.gdb ? debug_with_gdb : debug_at_prompt)(&front, options);
    if (front.gdb)
        gdb_close(&gdb);
    prompt_close(&front.prompt);
    close(front.listener);
    session_leave(front.session);
    return status;
}

int command_debug(char **argv)
{
    struct options options;
    struct diag diag;
    struct path folder;
    if (setenv(CHECK_VARIABLE, "1", true) != 0)
        return complain("out of memory");
    if (!options_parse(&options, argv, &diag))
        return complain("%s", diag.message);
    bool has_folder = folder_create_temporary(&folder);
    int status = has_folder && setenv(DEBUG_VARIABLE, folder.text, true) == 0 &&
                         settings_apply(&options.settings, DEBUG_VARIABLE, folder.text, &diag)
                     ? debug_in(folder.text, &options)
                     : complain("cannot create a temporary folder: %m; check TMPDIR");
    if (has_folder)
        folder_remove(folder.text);
    options_free(&options);
    return status;
}
