#include "cli/arguments.h"

#include "base/file.h"
#include "base/text.h"

static struct path name_in(const char *word)
{
    return path_format("%.*s", (int)strcspn(word, "="), word);
}

const void *arguments_find(struct arguments *arguments, const char *word, const void *rows,
                           size_t count, size_t row_size)
{
    struct path name = name_in(word);
    struct spelling spelling = {.word = name.text};
    for (size_t i = 0; i < count; i++) {
        const void *row = (const char *)rows + i * row_size;
        const char *known = *(const char *const *)row;
        if (same_text(name.text, known))
            return row;
        spelling_offer(&spelling, known);
    }
    diag_set(arguments->diag, "unknown option '%s'%s; see `%s`", name.text, spelling.hint,
             arguments->help);
    return NULL;
}

const char *arguments_take_value(struct arguments *arguments, const char *word)
{
    const char *value = strchr(word, '=');
    if (value)
        value++;
    else if (*arguments->next && !starts_with(*arguments->next, "--"))
        value = *arguments->next++;
    if (value && value[0])
        return value;
    diag_set(arguments->diag, "%s needs a value; see `%s`", name_in(word).text, arguments->help);
    return NULL;
}

bool arguments_take_flag(struct arguments *arguments, const char *word)
{
    return !strchr(word, '=') || FAIL(arguments->diag, "%s takes no value", name_in(word).text);
}

bool arguments_keep_key(struct arguments *arguments, const char *assignment)
{
    return ARRAY_PUSH(arguments->keys, assignment) || FAIL_NO_MEMORY(arguments->diag);
}

bool arguments_apply_keys(const struct arguments *arguments, struct machine *machine)
{
    EACH (key, arguments->keys)
        if (!machine_set(machine, *key, arguments->diag))
            return FAIL_AT(arguments->diag, "--set %s", *key);
    return true;
}
