#include "cli/debug/prompt.h"

#include "base/text.h"
#include "cli/supervise.h"
#include "report/terminal.h"
#include "tools/debug/debug.h"

#include <histedit.h>
#include <unistd.h>

enum { HISTORY_LINES = 1000, LONGEST_COMMAND = 4096 };

static char PROMPT[] = "(heddle) ";

static char *prompt_text(EditLine *editor)
{
    (void)editor;
    return PROMPT;
}

static bool open_editor(struct prompt *prompt, struct diag *diag)
{
    prompt->out =
        fopen(ttyname(fileno(prompt->in)) ? ttyname(fileno(prompt->in)) : "/dev/tty", "we");
    if (!prompt->out)
        return FAIL(diag, "cannot write to the terminal: %m");
    prompt->editor = el_init("heddle", prompt->in, prompt->out, stderr);
    prompt->history = history_init();
    if (!prompt->editor || !prompt->history)
        return FAIL_NO_MEMORY(diag);
    history(prompt->history, &(HistEvent){0}, H_SETSIZE, HISTORY_LINES);
    el_set(prompt->editor, EL_HIST, history, prompt->history);
    el_set(prompt->editor, EL_PROMPT, prompt_text);
    el_set(prompt->editor, EL_EDITOR, "emacs");
    el_source(prompt->editor, NULL);
    return true;
}

/* Without a buffer, what follows a command is left for the program. */
bool prompt_open(struct prompt *prompt, const char *path, bool spares_input, struct diag *diag)
{
    *prompt = (struct prompt){path           ? fopen(path, "re")
                              : spares_input ? fopen("/dev/tty", "re")
                                             : NULL,
                              stdout};
    if (path && !prompt->in)
        return FAIL(diag, "cannot read %s: %m", path);
    prompt->in = prompt->in ? prompt->in : stdin;
    setvbuf(prompt->in, NULL, _IONBF, 0);
    return !isatty(fileno(prompt->in)) || open_editor(prompt, diag);
}

void prompt_close(struct prompt *prompt)
{
    if (prompt->editor)
        el_end(prompt->editor);
    if (prompt->history)
        history_end(prompt->history);
    if (prompt->in && prompt->in != stdin)
        fclose(prompt->in);
    if (prompt->out && prompt->out != stdout)
        fclose(prompt->out);
    bytes_free(&prompt->line);
    bytes_free(&prompt->last);
}

void prompt_print(const struct prompt *prompt, const char *text)
{
    struct bytes copy = {0};
    bytes_append_text(&copy, text);
    terminal_print(prompt->out, &copy);
    fflush(prompt->out);
}

/* As one line, with spaces only between its words. */
static void take_line(struct prompt *prompt, const char *text)
{
    static const char BLANKS[] = " \t\r\n";
    bytes_clear(&prompt->line);
    for (text = text_skip_bom(text); *(text += strspn(text, BLANKS)); text += strcspn(text, BLANKS))
        bytes_printf(&prompt->line, "%s%.*s", prompt->line.size ? " " : "",
                     (int)strcspn(text, BLANKS), text);
}

/* An empty line repeats a step. */
static bool read_from_terminal(struct prompt *prompt)
{
    int count;
    el_set(prompt->editor, EL_PREP_TERM, 1); /* or a Ctrl-D just after the prompt would be lost */
    const char *text = el_gets(prompt->editor, &count);
    if (!text) {
        prompt_print(prompt, "\n");
        return false;
    }
    take_line(prompt, text);
    if (prompt->line.size) {
        history(prompt->history, &(HistEvent){0}, H_ENTER, prompt->line.data);
        bytes_clear(&prompt->last);
        bytes_append_text(&prompt->last, prompt->line.data);
    } else if (command_repeats(bytes_text(&prompt->last))) {
        take_line(prompt, prompt->last.data);
    }
    return true;
}

/* It is shown, so that the output reads as it would at a terminal. */
static bool read_from_file(struct prompt *prompt)
{
    char text[LONGEST_COMMAND];
    clearerr(prompt->in);
    if (!fgets(text, sizeof text, prompt->in))
        return false;
    if (strlen(text) + 1 == sizeof text)
        return diag_print(false, "a command may have %d characters at most", LONGEST_COMMAND - 2);
    take_line(prompt, text);
    if (prompt->line.size) {
        prompt_print(prompt, PROMPT);
        prompt_print(prompt, prompt->line.data);
        prompt_print(prompt, "\n");
    }
    return true;
}

/* At a terminal, Ctrl-C only drops the line. */
const char *prompt_read(struct prompt *prompt)
{
    for (;;) {
        struct signal_window window = supervise_open_window();
        bool is_read = prompt->editor ? read_from_terminal(prompt) : read_from_file(prompt);
        int signal = supervise_close_window(&window);
        if (signal != SIGINT || !prompt->editor)
            return is_read && !signal ? bytes_text(&prompt->line) : NULL;
    }
}
