/* Running blocks of lines, and calling macros and functions. */
#include "base/text.h"
#include "target/vc4/syntax/assembler.h"

static bool read_result(struct assembler *as)
{
    if (as->has_result)
        return vc4_fail(as, "a function has one expression, and this is its second");
    struct value value;
    if (!vc4_read_value(as, &value) || !vc4_expect_end(as))
        return false;
    *as->result = value;
    return as->has_result = true;
}

static bool run_labels(struct assembler *as)
{
    struct token label;
    for (const char *at = as->at; vc4_take_label(&at, &label); as->at = at) {
        as->frame->part = label.at;
        vc4_forbid_joining(as);
        if (label.length && !vc4_define_label(as, label))
            return false;
    }
    return true;
}

/* A semicolon before a macro does nothing; its first line says whether that joins. */
static bool run_statement(struct assembler *as)
{
    const char *start = as->at;
    vc4_accept(as, ';');
    struct token word = vc4_take_word(as);
    const struct name *name = vc4_find_name(as, word);
    if (name && name->macro.parameters)
        return vc4_call_routine(as, word, name->macro, NULL);
    as->at = start;
    return vc4_read_instruction(as);
}

static bool run_line(struct assembler *as)
{
    if (!as->result && !run_labels(as))
        return false;
    char first = vc4_peek(as);
    as->frame->part = as->at;
    if (first == '.' && (as->at[1] < '0' || as->at[1] > '9'))
        return vc4_run_directive(as);
    return first == '\n' || (as->result ? read_result(as) : run_statement(as));
}

/* Outside a function, a line that fails is passed over as long as a guess may be to blame. */
bool vc4_run_block(struct assembler *as, struct block block, struct token name)
{
    const char *resume = as->at;
    struct frame frame = {as->frame, as->frame ? as->frame->part : NULL, block, name, block.start};
    if (!vc4_descend(as))
        return false;
    as->frame = &frame;
    bool goes_on = true;
    for (as->at = block.start; goes_on && as->at < block.end; as->at += *as->at == '\n') {
        frame.part = as->at;
        goes_on = vc4_spend(as, 1 + (strchrnul(as->at, '\n') - as->at) / CHARACTERS_IN_A_STEP) &&
                  (run_line(as) || !as->result) && !as->has_stopped;
        as->at = strchrnul(as->at, '\n');
    }
    as->depth--;
    as->frame = frame.caller;
    as->at = resume;
    return goes_on;
}

bool vc4_run_scoped(struct assembler *as, struct block block, struct token name)
{
    struct scope scope;
    vc4_open_scope(as, &scope);
    bool has_run = vc4_run_block(as, block, name);
    vc4_close_scope(as);
    return has_run;
}

static bool read_arguments(struct assembler *as, char end, struct value *arguments, size_t *count)
{
    for (*count = 0; vc4_peek(as) != end; ++*count) {
        if (*count == MOST_ARGUMENTS || (*count && !vc4_accept(as, ',')))
            return vc4_fail_expecting(as, end == ')' ? "')'" : "the end of the line");
        if (!vc4_read_value(as, &arguments[*count]))
            return false;
    }
    as->at += end == ')';
    return true;
}

/* The list was checked when the routine was defined. */
static bool bind(struct assembler *as, struct token name, const char *parameters,
                 const struct value *arguments, size_t count)
{
    size_t wanted = 0;
    for (struct token word;
         (word = vc4_word_at(parameters + strspn(parameters, " \t\f\v,("))).length;
         parameters = word.at + word.length, wanted++)
        if (wanted < count &&
            !vc4_set_constant(as, word, (struct constant){true, .value = arguments[wanted]}, true))
            return false;
    return wanted == count || vc4_fail(as, "'%.*s' takes %zu argument%s, not %zu", TOKEN(name),
                                       wanted, PLURAL(wanted), count);
}

bool vc4_call_routine(struct assembler *as, struct token name, struct routine routine,
                      struct value *result)
{
    struct value arguments[MOST_ARGUMENTS], *outer_result = as->result;
    size_t count;
    if (!read_arguments(as, result && vc4_accept(as, '(') ? ')' : '\n', arguments, &count))
        return false;
    struct scope scope;
    bool had_result = as->has_result;
    as->frame->part = name.at;
    as->result = result;
    as->has_result = false;
    vc4_open_scope(as, &scope);
    bool has_run = bind(as, name, routine.parameters, arguments, count) &&
                   vc4_run_block(as, routine.body, name) &&
                   (!result || as->has_result ||
                    vc4_fail(as, "'%.*s' has come to no expression", TOKEN(name)));
    vc4_close_scope(as);
    as->result = outer_result;
    as->has_result = had_result;
    return has_run;
}
