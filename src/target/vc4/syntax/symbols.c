/* Names, scopes and labels. A local constant is seen by all that runs while its scope is open. */
#include "target/vc4/syntax/assembler.h"

static uint32_t bucket_of(struct token token)
{
    uint32_t hash = 0;
    for (int i = 0; i < token.length; i++)
        hash = hash * 31 + (uint8_t)token.at[i];
    return hash % NAME_BUCKETS;
}

static uint32_t index_of(const struct assembler *as, const struct name *name)
{
    return (uint32_t)(name - as->names.at) + 1;
}

struct name *vc4_find_name(const struct assembler *as, struct token token)
{
    for (uint32_t i = as->buckets[bucket_of(token)]; i; i = as->names.at[i - 1].next) {
        struct token known = as->names.at[i - 1].token;
        if (known.length == token.length && memcmp(known.at, token.at, (size_t)token.length) == 0)
            return &as->names.at[i - 1];
    }
    return NULL;
}

struct name *vc4_add_name(struct assembler *as, struct token token)
{
    struct name *name = vc4_find_name(as, token);
    uint32_t *bucket = &as->buckets[bucket_of(token)];
    if (name || !vc4_has_memory(as, ARRAY_PUSH(as->names, (struct name){token, *bucket})))
        return name;
    *bucket = as->names.count;
    return &as->names.at[*bucket - 1];
}

struct constant *vc4_find_constant(const struct assembler *as, struct token token)
{
    struct name *name = vc4_find_name(as, token);
    if (!name)
        return NULL;
    for (uint32_t i = name->local; i; i = as->locals.at[i - 1].shadowed)
        if (as->locals.at[i - 1].constant.is_set)
            return &as->locals.at[i - 1].constant;
    return name->global.is_set ? &name->global : NULL;
}

static struct constant *in_this_scope(struct assembler *as, struct name *name)
{
    if (name->local <= as->scope->first_local) {
        struct local local = {index_of(as, name), name->local};
        if (!vc4_has_memory(as, ARRAY_PUSH(as->locals, local)))
            return NULL;
        name->local = as->locals.count;
    }
    return &as->locals.at[name->local - 1].constant;
}

bool vc4_set_constant(struct assembler *as, struct token token, struct constant constant,
                      bool is_local)
{
    struct name *name = vc4_add_name(as, token);
    struct constant *old = !name                          ? NULL
                           : is_local && as->scope->outer ? in_this_scope(as, name)
                                                          : &name->global;
    if (old && old->is_final)
        return vc4_fail(as, "'%.*s' is a .const, and has its value already", TOKEN(token));
    if (old)
        *old = constant;
    return old;
}

bool vc4_unset_constant(struct assembler *as, struct token token, bool is_local)
{
    struct constant *constant = vc4_find_constant(as, token);
    if (constant && is_local && as->scope->outer)
        constant = in_this_scope(as, vc4_find_name(as, token));
    if (!constant || !constant->is_set)
        return vc4_fail(as, "'%.*s' is not set%s", TOKEN(token), is_local ? " in this scope" : "");
    *constant = (struct constant){0};
    return true;
}

void vc4_open_scope(struct assembler *as, struct scope *scope)
{
    *scope = (struct scope){as->scope, as->scope_count++, as->locals.count};
    as->scope = scope;
}

void vc4_close_scope(struct assembler *as)
{
    while (as->locals.count > as->scope->first_local) {
        struct local local = as->locals.at[--as->locals.count];
        as->names.at[local.name - 1].local = local.shadowed;
    }
    as->scope = as->scope->outer;
}

static bool is_numbered(struct token label)
{
    return *label.at >= '0' && *label.at <= '9';
}

static bool is_local(struct token label)
{
    return *label.at == '.';
}

static const struct label *find_behind(struct assembler *as, const struct name *name,
                                       uint32_t scope)
{
    const struct label *labels = as->now.labels.at;
    for (uint32_t i = name->last_label; i && vc4_spend(as, 1); i = labels[i - 1].previous)
        if (labels[i - 1].scope == scope)
            return &labels[i - 1];
    return NULL;
}

static const struct label *find_ahead(struct assembler *as, const struct name *name, uint32_t scope)
{
    const struct label *labels = as->before.labels.at;
    for (uint32_t i = name->next_label; i && vc4_spend(as, 1); i = labels[i - 1].next)
        if (labels[i - 1].scope == scope)
            return &labels[i - 1];
    return NULL;
}

bool vc4_define_label(struct assembler *as, struct token token)
{
    struct name *name = vc4_add_name(as, token);
    if (!name)
        return false;
    struct label label = {index_of(as, name), is_local(token) ? as->scope->number : 0,
                          vc4_address(as), name->last_label};
    if (!is_numbered(token) && find_behind(as, name, label.scope))
        return vc4_fail(as,
                        "the label '%.*s' is defined twice; only one that starts with a digit, or "
                        "in another scope with a dot, may be",
                        TOKEN(token));
    if (!vc4_has_memory(as, ARRAY_PUSH(as->now.labels, label)))
        return false;
    if (name->last_label)
        as->now.labels.at[name->last_label - 1].next = as->now.labels.count;
    name->last_label = as->now.labels.count;
    if (name->next_label)
        name->next_label = as->before.labels.at[name->next_label - 1].next;
    return true;
}

static const struct label *find_in_scope(struct assembler *as, const struct name *name,
                                         uint32_t scope, bool is_ahead)
{
    const struct label *label = is_ahead ? NULL : find_behind(as, name, scope);
    return label ? label : find_ahead(as, name, scope);
}

/* A numbered label is the last of its name, or with an f after it, the next. */
bool vc4_find_label(struct assembler *as, struct token token, struct value *value)
{
    bool is_ahead = is_numbered(token) && token.at[token.length - 1] == 'f';
    const struct name *name = vc4_find_name(as, (struct token){token.at, token.length - is_ahead});
    const struct label *label = NULL;
    if (name && !is_local(token))
        label = find_in_scope(as, name, 0, is_ahead);
    for (const struct scope *s = as->scope; name && is_local(token) && s && !label; s = s->outer)
        label = find_in_scope(as, name, s->number, false);
    as->has_guessed |= is_ahead || is_local(token) || !name || !name->last_label;
    *value = (struct value){A_LABEL, .integer = label ? label->address : vc4_address(as)};
    if (!label && !as->is_first_pass)
        vc4_fail(as, "there is no label '%.*s'%s", token.length - is_ahead, token.at,
                 is_ahead ? " after this" : "");
    return true;
}

void vc4_restart_names(struct assembler *as)
{
    EACH (name, as->names)
        *name = (struct name){name->token, name->next};
    for (uint32_t i = as->before.labels.count; i > 0; i--)
        as->names.at[as->before.labels.at[i - 1].name - 1].next_label = i;
    as->scope_count = 0;
}
