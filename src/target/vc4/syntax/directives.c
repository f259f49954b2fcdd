/* The directives. One that opens a block takes all of that out of the text at once. */
#include "base/file.h"
#include "base/input.h"
#include "base/text.h"
#include "target/vc4/syntax/assembler.h"

#include <stdio.h>
#include <sys/stat.h>

enum { LOCAL = 1, FINAL = 2 };
enum { FURTHEST_BACK = 10 };

struct directive {
    const char *name;
    bool (*run)(struct assembler *as, const struct directive *directive);
    unsigned detail;   /* flags, or a number of bits */
    const char *end;   /* of its block */
    struct block body; /* while it runs */
};

static const struct directive *find_directive(struct token word);

static const char *next_line(const char *at)
{
    at = strchrnul(at, '\n');
    return at + (*at == '\n');
}

/* The word after the dot, or an empty one. */
static struct token directive_in(const char *line)
{
    while (vc4_take_label(&line, &(struct token){0}))
        continue;
    return *line == '.' ? vc4_word_at(line + 1) : (struct token){line};
}

static bool ends_branch(struct token word)
{
    return token_is(word, "else") || token_is(word, "elseif");
}

/* Finds the lines from the next up to the directive `end`, or up to another branch of an `.if`. */
static bool find_body(struct assembler *as, const char *end, struct block *body,
                      struct token *closer)
{
    *body = (struct block){as->frame->block.source, next_line(as->at)};
    *closer = (struct token){body->start};
    unsigned depth = 0;
    for (const char *line = body->start; line < as->frame->block.end; line = next_line(line)) {
        if (!vc4_spend(as, 1 + (next_line(line) - line) / CHARACTERS_IN_A_STEP))
            return false;
        *closer = directive_in(line);
        body->end = line;
        if (!depth && (token_is(*closer, end) || (same_text(end, "endif") && ends_branch(*closer))))
            return true;
        const struct directive *inner = find_directive(*closer);
        depth += inner && inner->end && same_text(inner->end, end);
        depth -= token_is(*closer, end);
    }
    return vc4_fail(as, "this has no .%s", end);
}

static bool check_parameters(struct assembler *as, bool has_parentheses)
{
    for (size_t count = 0; vc4_peek(as) != (has_parentheses ? ')' : '\n'); count++) {
        if (count == MOST_ARGUMENTS)
            return vc4_fail(as, "there may be at most %d parameters", MOST_ARGUMENTS);
        if ((!vc4_accept(as, ',') && count && !vc4_expect(as, ',')) ||
            !vc4_expect_name(as, &(struct token){0}))
            return false;
    }
    as->at += has_parentheses;
    return true;
}

static bool define_routine(struct assembler *as, struct token token, struct routine routine,
                           bool is_macro)
{
    struct name *name = vc4_add_name(as, token);
    if (name)
        *(is_macro ? &name->macro : &name->function) = routine;
    return name;
}

static bool run_definition(struct assembler *as, const struct directive *directive)
{
    struct token name;
    if (!vc4_expect_name(as, &name))
        return false;
    struct routine routine = {as->at, directive->body};
    return check_parameters(as, vc4_accept(as, '(')) && vc4_expect_end(as) &&
           define_routine(as, name, routine, directive->detail);
}

static bool run_set(struct assembler *as, const struct directive *directive)
{
    struct token name;
    if (!vc4_expect_name(as, &name))
        return false;
    struct routine function = {as->at};
    if (vc4_accept(as, '(')) {
        if (!check_parameters(as, true))
            return false;
        vc4_accept(as, ',');
        function.body = (struct block){as->frame->block.source, as->at, strchrnul(as->at, '\n')};
        return define_routine(as, name, function, false);
    }
    struct constant constant = {true, directive->detail & FINAL};
    if (!vc4_expect(as, ',') || !vc4_read_value(as, &constant.value) || !vc4_expect_end(as))
        return false;
    as->frame->part = name.at;
    return vc4_set_constant(as, name, constant, directive->detail & LOCAL);
}

static bool run_unset(struct assembler *as, const struct directive *directive)
{
    struct token name;
    return vc4_expect_name(as, &name) && vc4_expect_end(as) &&
           vc4_unset_constant(as, name, directive->detail & LOCAL);
}

static bool run_local(struct assembler *as, const struct directive *directive)
{
    return vc4_expect_end(as) && vc4_run_scoped(as, directive->body, (struct token){0});
}

static bool run_turn(struct assembler *as, struct block body, struct token name, struct value value)
{
    struct scope scope;
    vc4_open_scope(as, &scope);
    bool has_run = vc4_spend(as, 1) &&
                   vc4_set_constant(as, name, (struct constant){true, .value = value}, true) &&
                   vc4_run_block(as, body, (struct token){0});
    vc4_close_scope(as);
    return has_run;
}

static bool run_rep(struct assembler *as, const struct directive *directive)
{
    struct token name;
    int64_t count;
    if (!vc4_expect_name(as, &name))
        return false;
    vc4_accept(as, ',');
    if (!vc4_read_integer(as, 0, MOST_TURNS, &count) || !vc4_expect_end(as))
        return false;
    for (int64_t i = 0; i < count; i++)
        if (!run_turn(as, directive->body, name, integer_value(i)))
            return false;
    return true;
}

static bool run_foreach(struct assembler *as, const struct directive *directive)
{
    struct token name;
    ARRAY(struct value) values = {0};
    bool goes_on = vc4_expect_name(as, &name);
    for (struct value value; goes_on && vc4_peek(as) != '\n';)
        goes_on = (vc4_accept(as, ',') || !values.count || vc4_expect(as, ',')) &&
                  vc4_read_value(as, &value) && vc4_has_memory(as, ARRAY_PUSH(values, value));
    EACH (value, values)
        goes_on = goes_on && run_turn(as, directive->body, name, *value);
    ARRAY_FREE(values);
    return goes_on;
}

static bool read_condition(struct assembler *as, struct token keyword, bool *holds)
{
    struct token name;
    int64_t integer = 1;
    as->at = keyword.at + keyword.length;
    if (token_is(keyword, "ifset")) {
        if (!vc4_expect_name(as, &name))
            return false;
        integer = vc4_find_constant(as, name) != NULL;
    } else if (!token_is(keyword, "else") &&
               !vc4_read_integer(as, INT64_MIN, INT64_MAX, &integer)) {
        return false;
    }
    *holds = integer;
    return vc4_expect_end(as);
}

/* Goes on to the .endif even after a failure. */
static bool run_if(struct assembler *as, const struct directive *directive)
{
    struct token keyword = {as->at - strlen(directive->name), (int)strlen(directive->name)}, closer;
    bool is_fine = true, has_chosen = false;
    for (struct block body; !token_is(keyword, directive->end); keyword = closer) {
        as->frame->part = keyword.at - 1;
        if (!find_body(as, directive->end, &body, &closer))
            return false;
        if (token_is(keyword, "else") && ends_branch(closer))
            is_fine = vc4_fail(as, "another branch follows this .else");
        if (is_fine && !has_chosen)
            is_fine = read_condition(as, keyword, &has_chosen) &&
                      (!has_chosen || vc4_run_block(as, body, (struct token){0}));
        as->at = closer.at + closer.length;
    }
    return is_fine && vc4_expect_end(as);
}

static bool run_assert(struct assembler *as, const struct directive *directive)
{
    (void)directive;
    int64_t holds;
    if (!vc4_read_integer(as, INT64_MIN, INT64_MAX, &holds))
        return false;
    struct token text = {as->frame->part, (int)(as->at - as->frame->part)};
    while (text.at[text.length - 1] == ' ')
        text.length--;
    return vc4_expect_end(as) && (holds || vc4_fail(as, "this does not hold: %.*s", TOKEN(text)));
}

/* Each is read once, since routines point into its text. A pipe might never end. */
static bool find_source(struct assembler *as, struct token name, uint32_t *index)
{
    const char *own = as->sources.at[as->frame->block.source].path;
    struct path path = *name.at == '/' || !strchr(own, '/')
                           ? path_format("%.*s", TOKEN(name))
                           : path_format("%s/%.*s", path_folder(own).text, TOKEN(name));
    for (*index = 0; *index < as->sources.count; ++*index)
        if (as->sources.at[*index].path && same_text(as->sources.at[*index].path, path.text))
            return true;
    struct stat status;
    struct bytes text = {0};
    if (stat(path.text, &status) == 0 && !S_ISREG(status.st_mode))
        return vc4_fail(as, "%s is no plain file", path.text);
    if (vc4_check(as, input_read_text(path.text, &text, &as->diag)))
        return vc4_has_memory(as, vc4_add_source(as, path.text, &text));
    bytes_free(&text);
    return false;
}

/* vc4.qinc is always there already. */
static bool run_include(struct assembler *as, const struct directive *directive)
{
    (void)directive;
    bool has_brackets = vc4_accept(as, '<');
    if (!has_brackets && !vc4_expect(as, '"'))
        return false;
    struct token name = {as->at, (int)strcspn(as->at, has_brackets ? ">\n" : "\"\n")};
    uint32_t source;
    as->at += name.length;
    if (!vc4_expect(as, has_brackets ? '>' : '"') || !vc4_expect_end(as))
        return false;
    const char *slash = memrchr(name.at, '/', (size_t)name.length),
               *base = slash ? slash + 1 : name.at;
    if (token_is((struct token){base, (int)(name.at + name.length - base)}, "vc4.qinc"))
        return true;
    return find_source(as, name, &source) && vc4_run_scoped(as, vc4_whole_source(as, source), name);
}

static bool run_back(struct assembler *as, const struct directive *directive)
{
    (void)directive;
    int64_t count;
    if (as->is_in_back)
        return vc4_fail(as, "a .back cannot stand inside another");
    if (!vc4_read_integer(as, 0, MIN(FURTHEST_BACK, as->now.slots.count), &count))
        return false;
    as->back = (uint32_t)count;
    as->is_in_back = true;
    as->data_bits = 0;
    bool has_run = vc4_expect_end(as) && vc4_run_block(as, directive->body, (struct token){0});
    as->back = as->data_bits = 0;
    as->is_in_back = false;
    return has_run;
}

static bool run_clone(struct assembler *as, const struct directive *directive)
{
    (void)directive;
    return vc4_read_clone(as);
}

static bool run_align(struct assembler *as, const struct directive *directive)
{
    (void)directive;
    return vc4_read_alignment(as);
}

static bool run_integers(struct assembler *as, const struct directive *directive)
{
    return vc4_read_data(as, directive->detail, false);
}

static bool run_reals(struct assembler *as, const struct directive *directive)
{
    return vc4_read_data(as, directive->detail, true);
}

/* For what concerns only object files and vc4asm's own checks. */
static bool run_nothing(struct assembler *as, const struct directive *directive)
{
    (void)as, (void)directive;
    return true;
}

static const struct directive DIRECTIVES[] = {
    {"set", run_set},
    {"equ", run_set},
    {"define", run_set},
    {"const", run_set, FINAL},
    {"lset", run_set, LOCAL},
    {"lconst", run_set, LOCAL | FINAL},
    {"unset", run_unset},
    {"lunset", run_unset, LOCAL},
    {"func", run_definition, false, "endf"},
    {"macro", run_definition, true, "endm"},
    {"local", run_local, .end = "endloc"},
    {"rep", run_rep, .end = "endr"},
    {"foreach", run_foreach, .end = "endfor"},
    {"if", run_if, .end = "endif"},
    {"ifset", run_if, .end = "endif"},
    {"assert", run_assert},
    {"include", run_include},
    {"back", run_back, .end = "endb"},
    {"clone", run_clone},
    {"align", run_align},
    {"bit", run_integers, 1},
    {"byte", run_integers, 8},
    {"short", run_integers, 16},
    {"int", run_integers, 32},
    {"long", run_integers, 64},
    {"half", run_reals, 16},
    {"float", run_reals, 32},
    {"double", run_reals, 64},
    {"global", run_nothing},
    {"code", run_nothing},
    {"text", run_nothing},
    {"rodata", run_nothing},
};

static const struct directive *find_directive(struct token word)
{
    for (size_t i = 0; word.length && i < COUNT_OF(DIRECTIVES); i++)
        if (token_is(word, DIRECTIVES[i].name))
            return &DIRECTIVES[i];
    return NULL;
}

static bool fail_unknown(struct assembler *as, struct token word)
{
    char text[64];
    struct spelling spelling = {text};
    snprintf(text, sizeof text, "%.*s", TOKEN(word));
    for (size_t i = 0; i < COUNT_OF(DIRECTIVES); i++) {
        if (token_is(word, DIRECTIVES[i].end) || (ends_branch(word) && DIRECTIVES[i].run == run_if))
            return vc4_fail(as, "this .%s has no .%s", text, DIRECTIVES[i].name);
        spelling_offer(&spelling, DIRECTIVES[i].name);
    }
    return vc4_fail(as, "'.%s' is no directive%s", text, spelling.hint);
}

bool vc4_run_directive(struct assembler *as)
{
    struct token word = vc4_word_at(as->at + 1), closer;
    const struct directive *row = find_directive(word);
    as->at = word.at + word.length;
    if (!row)
        return fail_unknown(as, word);
    if (!row->end || row->run == run_if)
        return row->run(as, row);
    struct directive directive = *row;
    if (!find_body(as, row->end, &directive.body, &closer))
        return false;
    bool has_run = row->run(as, &directive);
    as->at = closer.at + closer.length;
    return has_run && vc4_expect_end(as);
}
