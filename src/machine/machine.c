#include "machine/machine.h"

#include "base/file.h"
#include "base/input.h"
#include "base/text.h"

#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct key {
    const char *name;
    size_t offset;
    enum { NUMBER, TEXT, ISA, POLICY, BVNC } type;
    uint32_t least, greatest;
    bool is_optional, is_inherited;
};

#define AS_KEY(key, least, greatest) {#key, offsetof(struct machine, key), NUMBER, least, greatest},
#define AS_OPTIONAL_KEY(key, least, greatest) \
    {#key, offsetof(struct machine, key), NUMBER, least, greatest, true},
#define AS_TIMING_KEY(key, least, greatest) \
    {#key, offsetof(struct machine, key), NUMBER, least, greatest, true, true},
static const struct key KEYS[] = {{"name", offsetof(struct machine, name), TEXT},
                                  {"description", offsetof(struct machine, description), TEXT},
                                  {"isa", .type = ISA, .is_optional = true},
                                  {"register_policy", .type = POLICY, .is_optional = true},
                                  {"bvnc", .type = BVNC, .is_optional = true},
                                  MACHINE_NUMBERS(AS_KEY) OPTIONAL_NUMBERS(AS_OPTIONAL_KEY)
                                      DRIVER_NUMBERS(AS_OPTIONAL_KEY)
                                          TIMING_NUMBERS(AS_TIMING_KEY)};

static const struct key *find_key(const char *name, struct diag *diag)
{
    for (const struct key *key = KEYS; key < KEYS + COUNT_OF(KEYS); key++)
        if (same_text(name, key->name))
            return key;
    struct spelling spelling = {.word = name};
    for (const struct key *key = KEYS; key < KEYS + COUNT_OF(KEYS); key++)
        spelling_offer(&spelling, key->name);
    diag_set(diag, "unknown key '%s'%s; `heddle machines NAME` shows a machine's keys", name,
             spelling.hint);
    return NULL;
}

/* A whole number, with K, M or G for powers of 1024. Saturates, so that it fails a range check. */
static bool parse_size(const char *text, uint64_t *value)
{
    static const char UNITS[] = "KMG";
    size_t digits = strspn(text, "0123456789");
    const char *unit = text[digits] && !text[digits + 1] ? strchr(UNITS, text[digits]) : NULL;
    if (digits == 0 || (text[digits] && !unit))
        return false;
    *value = 0;
    for (size_t i = 0; i < digits; i++)
        *value = MIN(*value * 10 + (uint64_t)(text[i] - '0'), UINT32_MAX);
    *value <<= unit ? 10 * (unit - UNITS + 1) : 0;
    return true;
}

static bool assign_isa(struct machine *machine, const char *text, struct diag *diag)
{
    if (isa_named(text))
        return (machine->isa = isa_named(text));
    struct bytes names = {0};
    for (size_t i = 0; isa_at(i); i++)
        bytes_printf(&names, "%s%s", !i ? "" : isa_at(i + 1) ? ", " : " or ", isa_at(i)->name);
    diag_set(diag, "isa must be %s, not '%s'", bytes_text(&names), text);
    bytes_free(&names);
    return false;
}

/* By thins_warps. */
static const char *const POLICIES[] = {"fewer-warps", "thinner-warps"};

static bool assign_policy(struct machine *machine, const char *text, struct diag *diag)
{
    machine->thins_warps = same_text(text, POLICIES[true]);
    return same_text(text, POLICIES[machine->thins_warps]) ||
           FAIL(diag, "register_policy must be %s or %s, not '%s'", POLICIES[0], POLICIES[1], text);
}

static bool assign_bvnc(struct machine *machine, const char *text, struct diag *diag)
{
    const char *rest = text;
    machine->bvnc = 0;
    for (unsigned part = 0; part < 4; part++) {
        size_t digits = strspn(rest, "0123456789");
        uint64_t number = strtoull(rest, NULL, 10);
        if (!digits || number > UINT16_MAX || rest[digits] != (part < 3 ? '.' : '\0'))
            return FAIL(diag, "bvnc must be four numbers such as 36.53.104.796, not '%s'", text);
        machine->bvnc = machine->bvnc << 16 | number;
        rest += digits + 1;
    }
    return true;
}

/* It must be such that a file can hold it: that is how it reaches a host program. */
static bool assign_text(char *field, const char *key, const char *text, struct diag *diag)
{
    const char *start = text + strspn(text, " \t\f\v");
    if (!*start || strlen(text) >= MACHINE_TEXT_SIZE)
        return FAIL(diag, "%s must have 1 to %d characters", key, MACHINE_TEXT_SIZE - 1);
    if (*start == ';' || strpbrk(text, "\r\n"))
        return FAIL(diag, "%s must be one line, and may not start with ';'", key);
    snprintf(field, MACHINE_TEXT_SIZE, "%s", text);
    return true;
}

static bool assign(struct machine *machine, const struct key *key, const char *text,
                   struct diag *diag)
{
    char *field = (char *)machine + key->offset;
    if (key->type == ISA)
        return assign_isa(machine, text, diag);
    if (key->type == POLICY)
        return assign_policy(machine, text, diag);
    if (key->type == BVNC)
        return assign_bvnc(machine, text, diag);
    if (key->type == TEXT)
        return assign_text(field, key->name, text, diag);
    uint64_t value;
    if (!parse_size(text, &value) || value < key->least || value > key->greatest)
        return FAIL(diag, "%s must be a whole number from %u to %u, not '%s'", key->name,
                    key->least, key->greatest, text);
    memcpy(field, &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
    return true;
}

bool machine_set(struct machine *machine, const char *assignment, struct diag *diag)
{
    const char *equals = strchr(assignment, '=');
    if (!equals)
        return FAIL(diag, "expected KEY=VALUE, such as lanes=16");
    char name[MACHINE_TEXT_SIZE];
    snprintf(name, sizeof name, "%.*s", (int)(equals - assignment), assignment);
    const struct key *key = find_key(name, diag);
    return key && assign(machine, key, equals + 1, diag);
}

bool machine_get(const struct machine *machine, const char *name, uint32_t *value,
                 struct diag *diag)
{
    const struct key *key = find_key(name, diag);
    if (!key || key->type != NUMBER)
        return key && FAIL(diag, "the key '%s' is no number", name);
    memcpy(value, (const char *)machine + key->offset, sizeof *value);
    return true;
}

struct parser {
    struct machine *machine;
    struct diag *diag;
    const char *rest;
    int line, failed_line;
    int line_of_key[COUNT_OF(KEYS)];
};

/* inih knows a '#' only at the start of a line. In the value of such a key it is text. */
static bool sets_text(const char *line)
{
    for (const struct key *key = KEYS; key < KEYS + COUNT_OF(KEYS); key++)
        if (key->type == TEXT && starts_with(line, key->name))
            return true;
    return false;
}

/* Feeds inih one line, unindented so that it is never taken to continue the line before. What its
 * buffer has no room for may only be blanks or a comment. Later versions ask for that rest with a
 * small buffer, and take any for an error. */
static char *next_line(char *buffer, int size, void *context)
{
    struct parser *parser = context;
    if (!parser->rest[0] || parser->failed_line || size < INI_MAX_LINE)
        return NULL;
    const char *start = parser->rest + strspn(parser->rest, " \t");
    size_t length = strcspn(start, "\n"), kept = MIN(length, (size_t)size - 1);
    snprintf(buffer, (size_t)size, "%.*s", (int)kept, start);
    parser->rest = start + length + (start[length] == '\n');
    parser->line++;
    const char *lost = start + kept + strspn(start + kept, " \t");
    const char *marks = sets_text(start) ? ";" : ";#";
    if (strchr("\n", *lost) || strchr(marks, *lost) || *start == '[' || strpbrk(buffer, marks))
        return buffer;
    diag_set(parser->diag, "a line may have at most %d characters before its comment", size - 1);
    parser->failed_line = parser->line;
    return NULL;
}

static struct path without_comment(const struct key *key, const char *value)
{
    size_t length = key->type == TEXT ? strlen(value) : strcspn(value, "#");
    while (length && strchr(" \t", value[length - 1]))
        length--;
    return path_format("%.*s", (int)length, value);
}

static bool take_pair(struct parser *parser, const char *name, const char *value)
{
    const struct key *key = find_key(name, parser->diag);
    if (!key)
        return false;
    int *line = &parser->line_of_key[key - KEYS];
    if (*line)
        return FAIL(parser->diag, "%s is already set on line %d; keep one", name, *line);
    *line = parser->line;
    return assign(parser->machine, key, without_comment(key, value).text, parser->diag);
}

/* Sections only group keys for the reader. */
static int on_pair(void *context, const char *section, const char *name, const char *value)
{
    (void)section;
    struct parser *parser = context;
    if (!take_pair(parser, name, value))
        parser->failed_line = parser->line;
    return !parser->failed_line;
}

/* The built-in machine of the same name, or else the one that has all timing keys for its kind. */
static const struct builtin_machine *most_like(const struct machine *machine, const char *text)
{
    const struct builtin_machine *namesake = machine_find_builtin(machine->name);
    if (namesake && namesake->file != text)
        return namesake;
    return machine_find_builtin(machine->isa->timing_model ? machine->isa->timing_model
                                                           : machine->isa->model);
}

static bool inherit_timing(const struct parser *parser, const char *text)
{
    const struct builtin_machine *builtin = most_like(parser->machine, text);
    struct machine model = {0};
    for (size_t i = 0; i < COUNT_OF(KEYS) && builtin->file != text; i++) {
        if (!KEYS[i].is_inherited || parser->line_of_key[i])
            continue;
        if (!model.cores && !machine_load(&model, builtin->name, parser->diag))
            return false;
        memcpy((char *)parser->machine + KEYS[i].offset, (char *)&model + KEYS[i].offset,
               sizeof(uint32_t));
    }
    return true;
}

static uint32_t widest_address(const struct machine *machine)
{
    return machine->isa->has_full_opencl ? 64 : 32;
}

bool machine_parse(struct machine *machine, const char *path, const char *text, struct diag *diag)
{
    *machine = (struct machine){.isa = isa_at(0),
                                .doubles = true,
                                .fine_grained_svm = true,
                                .max_image_size = MOST_IMAGE_SIZE};
    struct parser parser = {.machine = machine, .diag = diag, .rest = text};
    int bad_line = ini_parse_stream(next_line, &parser, on_pair, &parser);
    if (bad_line && bad_line != parser.failed_line)
        diag_set(diag, "expected 'KEY = VALUE', '[SECTION]' or a '; comment'");
    if (bad_line || parser.failed_line)
        return FAIL_AT(diag, "%s:%d", path, bad_line ? bad_line : parser.failed_line);

    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        if (!parser.line_of_key[i] && !KEYS[i].is_optional)
            return FAIL(diag,
                        "%s: key '%s' is missing; `heddle machines " DEFAULT_MACHINE
                        "` prints a whole file to start from",
                        path, KEYS[i].name);
    if (!machine->address_bits)
        machine->address_bits = widest_address(machine);
    return inherit_timing(&parser, text);
}

static bool reject_name(const char *name, struct diag *diag)
{
    struct spelling spelling = {.word = name};
    spelling_offer(&spelling, DEFAULT_COMPILED); /* first, to win among equals */
    for (const struct builtin_machine *builtin = builtin_machines; builtin->name; builtin++)
        spelling_offer(&spelling, builtin->name);
    return FAIL(diag, "no machine or file named '%s'%s; `heddle machines` lists the machines", name,
                spelling.hint);
}

bool machine_load(struct machine *machine, const char *name, struct diag *diag)
{
    const struct builtin_machine *builtin = machine_find_builtin(name);
    if (builtin)
        return machine_parse(machine, name, builtin->file, diag);
    if (!strchr(name, '/') && access(name, F_OK) != 0)
        return reject_name(name, diag);
    struct bytes text = {0};
    bool is_loaded =
        input_read_text(name, &text, diag) && machine_parse(machine, name, bytes_text(&text), diag);
    bytes_free(&text);
    return is_loaded;
}

static bool check_power_of_two(const char *key, uint32_t value, struct diag *diag)
{
    return !(value & (value - 1)) || FAIL(diag, "%s must be a power of two, not %u", key, value);
}

bool machine_check(const struct machine *machine, struct diag *diag)
{
#define IS_POWER_OF_TWO(key) check_power_of_two(#key, machine->key, diag)
    if (!IS_POWER_OF_TWO(local_banks) || !IS_POWER_OF_TWO(local_bank_bytes) ||
        !IS_POWER_OF_TWO(segment_bytes) || !IS_POWER_OF_TWO(cache_banks))
        return false;
    if (machine->address_bits != 32 && machine->address_bits != widest_address(machine))
        return FAIL(diag, "address_bits must be %s on %s, not %u, as its isa is %s",
                    widest_address(machine) == 32 ? "32" : "32 or 64", machine->name,
                    machine->address_bits, machine->isa->name);
    if (machine->xlen % 32 || (machine->xlen == 64 && !machine->isa->has_rv64))
        return FAIL(diag, "xlen must be %s on %s, not %u",
                    machine->isa->has_rv64 ? "32 or 64" : "32", machine->name, machine->xlen);
    return !machine->isa->check || machine->isa->check(machine, diag);
}

static bool has_timing_of(const struct machine *machine, const struct machine *other)
{
#define IS_SAME(key, ...) &&machine->key == other->key
    return xlen_of(machine) == xlen_of(other) IS_SAME(cores) IS_SAME(warps) IS_SAME(lanes)
                                   IS_SAME(cache_size) IS_SAME(cache_line) IS_SAME(flops_per_clock)
                                       TIMING_NUMBERS(IS_SAME);
}

bool machine_is_checked(const struct machine *machine)
{
    const struct isa *isa = machine->isa;
    struct machine rtl = {0};
    if (machine->cores > isa->checked.cores || !machine_load(&rtl, isa->name, &(struct diag){0}))
        return false;
    if (machine->cores == 1 && machine->warps == isa->checked.width)
        rtl.warps = rtl.lanes = isa->checked.width;
    rtl.cores = machine->cores;
    rtl.l2_size = machine->l2_size ? isa->checked.l2_size : 0;
    return has_timing_of(machine, &rtl);
}

void machine_print(const struct machine *machine, struct bytes *out)
{
    bytes_printf(out, "name = %s\ndescription = %s\nisa = %s\n", machine->name,
                 machine->description, machine->isa->name);
    bytes_printf(out, "register_policy = %s\n", POLICIES[machine->thins_warps]);
    if (machine->bvnc)
        bytes_printf(out, "bvnc = %u.%u.%u.%u\n", (uint16_t)(machine->bvnc >> 48),
                     (uint16_t)(machine->bvnc >> 32), (uint16_t)(machine->bvnc >> 16),
                     (uint16_t)machine->bvnc);
#define AS_LINE(key, least, greatest) bytes_printf(out, #key " = %u\n", machine->key);
    MACHINE_NUMBERS(AS_LINE)
    OPTIONAL_NUMBERS(AS_LINE)
    DRIVER_NUMBERS(AS_LINE)
    TIMING_NUMBERS(AS_LINE)
}
