#include "cli/options.h"

#include "base/text.h"
#include "cli/cli.h"

enum role { SETTING, TRACE, MACHINE_KEY, FILE_NAME, QUIET, HELP, SWITCH };

static const struct option {
    const char *name;
    enum role role;
    const char *variable;
    enum option_file file;
} OPTIONS[] = {
    {"--machine", SETTING, MACHINE_VARIABLE},
    {"--threads", SETTING, THREADS_VARIABLE},
    {"--timeout", SETTING, TIMEOUT_VARIABLE},
    {"--engine", SETTING, ENGINE_VARIABLE},
    {"--set", MACHINE_KEY},
    {"--json", FILE_NAME, .file = JSON_FILE},
    {"--quiet", QUIET},
    {"--help", HELP},
    {"-h", HELP},
    {"--no-atomic-optimizer", SWITCH, KEEP_ATOMICS_VARIABLE},
    {"--trace", TRACE, TRACE_VARIABLE},
    {"--html", FILE_NAME, .file = HTML_FILE},
    {"--sarif", FILE_NAME, .file = SARIF_FILE},
    {"--suppressions", FILE_NAME, .file = SUPPRESSIONS_FILE},
};

struct parser {
    struct options *options;
    char **next;
    ARRAY(const char *) keys; /* applied last, since --machine may follow them */
    bool needs_image;
    struct diag *diag;
};

static const struct option *find_option(const char *word, struct diag *diag)
{
    struct path name = path_format("%.*s", (int)strcspn(word, "="), word);
    struct spelling spelling = {.word = name.text};
    for (const struct option *option = OPTIONS; option < OPTIONS + COUNT_OF(OPTIONS); option++) {
        if (same_text(name.text, option->name))
            return option;
        spelling_offer(&spelling, option->name);
    }
    diag_set(diag, "unknown option '%s'%s; see `heddle --help`", name.text, spelling.hint);
    return NULL;
}

/* Checks the value here, so that the message can name the option and not its variable. */
static bool take_setting(struct parser *parser, const struct option *option, const char *value)
{
    if (!settings_apply(&parser->options->settings, option->variable, value, parser->diag))
        return same_text(option->variable, MACHINE_VARIABLE)
                   ? false
                   : FAIL_AT(parser->diag, "%s", option->name);
    return setenv(option->variable, value, true) == 0 || FAIL_NO_MEMORY(parser->diag);
}

static bool take_value(struct parser *parser, const struct option *option, const char *word)
{
    const char *value = strchr(word, '=');
    if (value)
        value++;
    else if (*parser->next && !same_text(*parser->next, "--"))
        value = *parser->next++;
    if (!value || !value[0])
        return FAIL(parser->diag, "%s needs a value; see `heddle --help`", option->name);

    if (option->role == SETTING)
        return take_setting(parser, option, value);
    if (option->role == MACHINE_KEY)
        return ARRAY_PUSH(parser->keys, value) || FAIL_NO_MEMORY(parser->diag);
    parser->options->files[option->file] = value;
    return true;
}

static bool take_option(struct parser *parser, const char *word)
{
    const struct option *option = find_option(word, parser->diag);
    if (!option)
        return false;
    if (option->role == TRACE)
        return take_setting(parser, option, strchr(word, '=') ? strchr(word, '=') + 1 : "all");
    if (option->role == SETTING || option->role == MACHINE_KEY || option->role == FILE_NAME)
        return take_value(parser, option, word);
    if (option->role == SWITCH && !take_setting(parser, option, "1"))
        return false;
    parser->options->quiet |= option->role == QUIET;
    parser->options->wants_help |= option->role == HELP;
    return !strchr(word, '=') || FAIL(parser->diag, "%s takes no value", option->name);
}

static bool take_file(struct parser *parser, const char *word)
{
    if (parser->options->path)
        return FAIL(parser->diag, "give one file, or put `--` before a program and its arguments");
    parser->options->path = word;
    return true;
}

static bool take_words(struct parser *parser)
{
    struct options *options = parser->options;
    while (*parser->next && !options->command) {
        const char *word = *parser->next++;
        if (same_text(word, "--"))
            options->command = parser->next;
        else if (!(word[0] == '-' ? take_option(parser, word) : take_file(parser, word)))
            return false;
    }
    bool has_command = options->command && options->command[0];
    if (parser->needs_image)
        return options->wants_help || (options->path && !has_command) ||
               FAIL(parser->diag, "give one file of Vortex or QPU code; see `heddle --help`");
    return options->wants_help || has_command != (options->path != NULL) ||
           FAIL(parser->diag, "give either `-- COMMAND...` or a file; see `heddle --help`");
}

static bool take_keys(struct parser *parser)
{
    EACH (key, parser->keys)
        if (!machine_set(&parser->options->settings.machine, *key, parser->diag))
            return FAIL_AT(parser->diag, "--set %s", *key);
    return true;
}

/* An image's generation picks the default machine. */
static bool load_for_image(struct options *options, struct diag *diag)
{
    const struct image *image = &options->image;
    if (!image_read(&options->image, options->path, diag))
        return false;
    const char *name = generations[image->generation ? image->generation : VORTEX_1].name;
    return settings_load(&options->settings, name, diag);
}

static bool check_image(const struct options *options, struct diag *diag)
{
    const struct image *image = &options->image;
    return image_suits(image, options->settings.machine.generation) ||
           FAIL(diag, "%s is a program for %s, which %s cannot run; leave the machine out",
                options->path, image->generation ? generations[image->generation].name : "Vortex",
                options->settings.machine.name);
}

static bool parse(struct parser *parser)
{
    struct options *options = parser->options;
    if (!take_words(parser) || options->wants_help)
        return options->wants_help;
    if (parser->needs_image && !settings_load(&options->settings, DEFAULT_MACHINE, parser->diag))
        return false;
    const struct machine *machine = &options->settings.machine;
    options->is_qpu_code = parser->needs_image && !machine->generation &&
                           (machine->is_videocore || is_qpu_file(options->path));
    if (options->is_qpu_code)
        return true;
    bool has_image = options->path && (parser->needs_image || !ends_with(options->path, ".sim"));
    return (has_image ? load_for_image(options, parser->diag)
                      : settings_load(&options->settings, DEFAULT_MACHINE, parser->diag)) &&
           take_keys(parser) && settings_check(&options->settings, parser->diag) &&
           (!has_image || check_image(options, parser->diag));
}

bool options_parse(struct options *options, char **argv, struct diag *diag)
{
    *options = (struct options){0};
    struct parser parser = {options, argv + 1, .needs_image = same_text(argv[0], "dis"), diag};
    bool parsed = parse(&parser);
    ARRAY_FREE(parser.keys);
    if (!parsed)
        image_free(&options->image);
    return parsed;
}
