#include "base/text.h"
#include "cli/analyze.h"
#include "compiler/toolchain/options.h"

const char ANALYZE_HELP[] =
    "usage: heddle analyze [options] FILE.cl        divergence, registers and occupancy of "
    "kernels\n"
    "       heddle analyze [options] --registers N  the occupancy alone\n"
    "\n"
    "options:\n"
    "  --machine NAME|FILE    the GPU (default: rogue-gt7600)\n"
    "  --set KEY=VALUE        override a key of the machine; may be repeated\n"
    "  --group-size N         work-items in a work-group, such as 64 or 16x16\n"
    "  --global-size N        work-items in a launch, to see it dealt to the cores\n"
    "  --registers N          32-bit registers of a thread, in place of the estimate\n"
    "  --local-bytes N        local memory of a group, besides the kernel's own variables\n"
    "  --barrier              take the kernel to have a barrier\n"
    "  --kernel NAME          only this kernel of the file\n"
    "  --no-atomic-optimizer  leave atomics as written\n"
    "  --json FILE            write the analysis as JSON\n"
    "  --quiet                print nothing but errors\n"
    "  -D -U -I -W -w -cl-... OpenCL's build options\n";

enum role { MACHINE, KEY, TEXT, NUMBER, SIZE, FLAG };

#define FIELD(name) offsetof(struct analyze_request, name)
static const struct option {
    const char *name;
    enum role role;
    size_t field;
    uint64_t least, greatest;
} OPTIONS[] = {
    {"--machine", MACHINE},
    {"--set", KEY},
    {"--kernel", TEXT, FIELD(kernel)},
    {"--json", TEXT, FIELD(json_path)},
    {"--registers", NUMBER, FIELD(registers), 1, 1 << 16},
    {"--local-bytes", NUMBER, FIELD(local_bytes), 0, INT32_MAX},
    {"--group-size", SIZE, FIELD(group_size), 1, INT32_MAX},
    {"--global-size", SIZE, FIELD(global_size), 1, UINT64_C(1) << 48},
    {"--barrier", FLAG, FIELD(has_barrier)},
    {"--no-atomic-optimizer", FLAG, FIELD(settings.toolchain.keeps_atomics)},
    {"--quiet", FLAG, FIELD(quiet)},
    {"--help", FLAG, FIELD(wants_help)},
    {"-h", FLAG, FIELD(wants_help)},
};

struct parser {
    struct analyze_request *request;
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
    diag_set(diag, "analyze has no option '%s'%s; see `heddle analyze --help`", name.text,
             spelling.hint);
    return NULL;
}

/* A size may be a product of up to three numbers. */
static bool parse_number(const struct option *option, const char *text, uint64_t *value)
{
    *value = 1;
    for (unsigned left = option->role == SIZE ? 3 : 1; left > 0; left--) {
        size_t length = strcspn(text, "x,");
        uint64_t factor;
        if (!text_to_count(path_format("%.*s", (int)length, text).text, &factor) ||
            __builtin_mul_overflow(*value, factor, value))
            return false;
        if (!text[length])
            return *value >= option->least && *value <= option->greatest;
        text += length + 1;
    }
    return false;
}

static bool take_option(struct parser *parser, const char *word)
{
    const struct option *option = find_option(word, parser->diag);
    if (!option)
        return false;
    void *field = (char *)parser->request + option->field;
    const char *value = strchr(word, '=');
    if (option->role == FLAG) {
        *(bool *)field = true;
        return !value || FAIL(parser->diag, "%s takes no value", option->name);
    }
    value = value ? value + 1 : *parser->next ? *parser->next++ : "";
    if (!value[0])
        return FAIL(parser->diag, "%s needs a value; see `heddle analyze --help`", option->name);
    if (option->role == MACHINE)
        return machine_load(&parser->request->settings.machine, value, parser->diag);
    if (option->role == KEY)
        return ARRAY_PUSH(parser->keys, value) || FAIL_NO_MEMORY(parser->diag);
    if (option->role == TEXT) {
        *(const char **)field = value;
        return true;
    }
    return parse_number(option, value, field) ||
           FAIL(parser->diag, "%s must be a whole number from %llu to %llu, not '%s'", option->name,
                (unsigned long long)option->least, (unsigned long long)option->greatest, value);
}

static bool take_build_option(struct parser *parser, const char *word)
{
    options_append_quoted(&parser->request->build_options, word);
    if (strlen(word) != 2 || !strchr("DUI", word[1]))
        return true;
    if (!*parser->next)
        return FAIL(parser->diag, "%s needs a value; see `heddle analyze --help`", word);
    options_append_quoted(&parser->request->build_options, *parser->next++);
    return true;
}

static bool take_word(struct parser *parser, const char *word)
{
    if (starts_with(word, "--") || same_text(word, "-h"))
        return take_option(parser, word);
    if (word[0] == '-')
        return take_build_option(parser, word);
    if (parser->request->path)
        return FAIL(parser->diag, "give one file, not both %s and %s", parser->request->path, word);
    parser->request->path = word;
    return true;
}

static bool parse(struct parser *parser)
{
    struct analyze_request *request = parser->request;
    while (*parser->next)
        if (!take_word(parser, *parser->next++))
            return false;
    EACH (key, parser->keys)
        if (!machine_set(&request->settings.machine, *key, parser->diag))
            return FAIL_AT(parser->diag, "--set %s", *key);
    if (request->wants_help)
        return true;
    if (!request->path && !request->registers)
        return FAIL(parser->diag, "give FILE.cl or --registers N; see `heddle analyze --help`");
    if (!request->path && (request->kernel || request->build_options.size))
        return FAIL(parser->diag, "--kernel and build options need a FILE.cl");
    enum generation generation = request->settings.machine.generation;
    if (request->path && (generation == VORTEX_2_0 || generation == VORTEX_2_1))
        return FAIL(parser->diag, "cannot compile for %s; use vortex-1.x or vortex-2.3",
                    generations[generation].name);
    return machine_check(&request->settings.machine, parser->diag);
}

bool analyze_parse(struct analyze_request *request, char **argv, struct diag *diag)
{
    *request = (struct analyze_request){0};
    struct parser parser = {request, argv + 1, .diag = diag};
    bool parsed = settings_load(&request->settings, DEFAULT_MACHINE, diag) && parse(&parser);
    ARRAY_FREE(parser.keys);
    return parsed;
}
