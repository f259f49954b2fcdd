#include "cli/options.h"

#include "base/text.h"

enum role { SETTING, MACHINE_KEY, JSON, QUIET, HELP, ALWAYS_SO, RESERVED };

static const struct option {
    const char *name;
    enum role role;
    const char *variable;
} OPTIONS[] = {
    {"--machine", SETTING, MACHINE_VARIABLE},
    {"--threads", SETTING, THREADS_VARIABLE},
    {"--timeout", SETTING, TIMEOUT_VARIABLE},
    {"--engine", SETTING, ENGINE_VARIABLE},
    {"--set", MACHINE_KEY},
    {"--json", JSON},
    {"--quiet", QUIET},
    {"--help", HELP},
    {"-h", HELP},
    {"--no-atomic-optimizer", ALWAYS_SO},
    {"--trace", RESERVED},
    {"--html", RESERVED},
    {"--sarif", RESERVED},
    {"--suppressions", RESERVED},
};

struct parser {
    struct options *options;
    char **next;
    ARRAY(const char *) keys; /* applied last, since --machine may follow them */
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
    parser->options->json_path = value;
    return true;
}

static bool take_option(struct parser *parser, const char *word)
{
    const struct option *option = find_option(word, parser->diag);
    if (!option)
        return false;
    if (option->role == RESERVED)
        return FAIL(parser->diag, "%s is not in this release", option->name);
    if (option->role == SETTING || option->role == MACHINE_KEY || option->role == JSON)
        return take_value(parser, option, word);
    parser->options->quiet |= option->role == QUIET;
    parser->options->wants_help |= option->role == HELP;
    return !strchr(word, '=') || FAIL(parser->diag, "%s takes no value", option->name);
}

static bool take_file(struct parser *parser, const char *word)
{
    if (!ends_with(word, ".sim"))
        return FAIL(parser->diag,
                    "'%s' is not a .sim file, the one kind that this release loads; to run it as a "
                    "program, write `heddle run -- %s`",
                    word, word);
    if (parser->options->sim_path)
        return FAIL(parser->diag, "give one .sim file, not several");
    parser->options->sim_path = word;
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
    return options->wants_help || has_command != (options->sim_path != NULL) ||
           FAIL(parser->diag, "give either `-- COMMAND...` or a .sim file; see `heddle --help`");
}

static bool take_keys(struct parser *parser)
{
    EACH (key, parser->keys)
        if (!machine_set(&parser->options->settings.machine, *key, parser->diag))
            return FAIL_AT(parser->diag, "--set %s", *key);
    return true;
}

bool options_parse(struct options *options, char **argv, struct diag *diag)
{
    *options = (struct options){0};
    struct parser parser = {.options = options, .next = argv + 1, .diag = diag};
    bool parsed =
        take_words(&parser) && settings_load(&options->settings, diag) && take_keys(&parser);
    ARRAY_FREE(parser.keys);
    return parsed;
}
