/* line = ";"? part (";" part)* ";"?
 * part = mnemonic extension* (argument ("," argument)*)?
 * argument = value extension* */
#include "base/text.h"
#include "target/vc4/syntax/names.h"
#include "target/vc4/syntax/statement.h"

#include <stdio.h>

static struct token without(struct token word, const char *prefix)
{
    int length = starts_with(word.at, prefix) ? (int)strlen(prefix) : 0;
    return (struct token){word.at + length, word.length - length};
}

static bool find_condition(struct token word, uint8_t *condition)
{
    static const char *const BY_FLAG[CONDITIONS] = {[COND_FLAG_SET] = "zs", "zc", "ns", "nc", "cs"};
    word = without(word, "if");
    for (*condition = 0; *condition < CONDITIONS; ++*condition) {
        const char *name = vc4_condition_names[*condition];
        if (token_is(word, name + (starts_with(name, "if") ? 2 : 0)) ||
            token_is(word, BY_FLAG[*condition]))
            return true;
    }
    return false;
}

static bool find_branch_condition(struct token word, uint8_t *condition)
{
    uint8_t lanes;
    bool is_any = starts_with(word.at, "any");
    if (!is_any && !starts_with(word.at, "all"))
        return false;
    word = without(word, is_any ? "any" : "all");
    /* For a branch, vc4asm's manual has this mean that the carry is clear. */
    word = token_is(word, "nc") ? (struct token){"cc", 2} : word;
    if (!find_condition(word, &lanes) || lanes < COND_FLAG_SET)
        return false;
    *condition = (uint8_t)((lanes - COND_FLAG_SET) / 2 * 4 + (is_any ? IF_ANY_SET : 0) + lanes % 2);
    return true;
}

static bool add_extension(struct token word, struct extensions *to)
{
    bool had_condition = to->has_condition || to->has_branch_condition;
    if (token_is(word, "setf") || token_is(word, "sf"))
        return (to->sets_flags = true);
    if (starts_with(word.at, "pack"))
        return !is_packed(to->pack) && vc4_packing_named(without(word, "pack"), &to->pack);
    if (starts_with(word.at, "unpack"))
        return !is_packed(to->unpack) && vc4_packing_named(without(word, "unpack"), &to->unpack);
    return !had_condition &&
           ((to->has_branch_condition = find_branch_condition(word, &to->condition)) ||
            (to->has_condition = find_condition(word, &to->condition)));
}

static bool read_extensions(struct assembler *as, struct extensions *extensions)
{
    while (*as->at == '.') {
        as->frame->part = as->at++;
        struct token word = vc4_word_at(as->at);
        as->at += word.length;
        if (!add_extension(word, extensions))
            return vc4_fail(as, "'.%.*s' is no extension, or is the second of its kind",
                            TOKEN(word));
    }
    return true;
}

static bool ends_part(struct assembler *as)
{
    return vc4_peek(as) == ';' || vc4_peek(as) == '\n';
}

static bool read_arguments(struct assembler *as, struct statement *s)
{
    if (!read_extensions(as, &s->extensions))
        return false;
    while (!ends_part(as)) {
        if (s->count == LONGEST_LIST || (s->count && !vc4_accept(as, ',')))
            return vc4_fail_expecting(as, s->count == LONGEST_LIST ? "';'" : "',' or ';'");
        struct argument *argument = &s->arguments[s->count++];
        if (!vc4_read_value(as, &argument->value))
            return false;
        argument->place = as->frame->part;
        if (!read_extensions(as, &argument->extensions))
            return false;
    }
    as->frame->part = s->mnemonic.at;
    return true;
}

struct mnemonic {
    const char *name;
    bool (*make)(struct assembler *as, struct statement *s, struct part *part);
    enum vc4_op op;
    bool is_pinned;
    union vc4_inst fields;
};

/* Those of the ops, the signals and the loads come first. The name is NULL in a gap. */
static bool mnemonic_at(unsigned index, struct mnemonic *mnemonic)
{
    static const struct mnemonic OTHERS[] = {
        {"mov", vc4_make_move},
        {"amov", vc4_make_move, VC4_or, true},
        {"mmov", vc4_make_move, VC4_v8min, true},
        {"anop", vc4_make_operation, VC4_nop, true},
        {"mv8adds", vc4_make_operation, VC4_v8adds, true},
        {"mv8subs", vc4_make_operation, VC4_v8subs, true},
        {"read", vc4_make_read},
        {"bra", vc4_make_branch},
        {"brr", vc4_make_branch},
        {"srel", vc4_make_load, .fields = {.unpack = LOAD_SEMAPHORE}},
        {"sacq", vc4_make_load, .fields = {.unpack = LOAD_SEMAPHORE}},
    };
    if (index < VC4_OP_COUNT)
        *mnemonic =
            (struct mnemonic){vc4_ops[index].name, vc4_make_operation, index, index == VC4_mnop};
    else if ((index -= VC4_OP_COUNT) < SIGNAL_load)
        *mnemonic =
            (struct mnemonic){vc4_signal_name(index), vc4_make_signal, .fields = {.sig = index}};
    else if ((index -= SIGNAL_load) < LOAD_SEMAPHORE)
        *mnemonic =
            (struct mnemonic){vc4_load_names[index], vc4_make_load, .fields = {.unpack = index}};
    else if ((index -= LOAD_SEMAPHORE) < COUNT_OF(OTHERS))
        *mnemonic = OTHERS[index];
    else
        return false;
    return true;
}

static bool find_mnemonic(struct assembler *as, struct token word, struct mnemonic *mnemonic)
{
    for (unsigned i = 0; mnemonic_at(i, mnemonic); i++)
        if (token_is(word, mnemonic->name))
            return true;
    const struct name *name = vc4_find_name(as, word);
    if (name && name->macro.parameters)
        return vc4_fail(as, "a macro needs a line to itself");
    char text[64];
    struct spelling spelling = {text};
    snprintf(text, sizeof text, "%.*s", TOKEN(word));
    for (unsigned i = 0; mnemonic_at(i, mnemonic); i++)
        if (mnemonic->name)
            spelling_offer(&spelling, mnemonic->name);
    return vc4_fail(as, "'%s' is no instruction and no macro%s", text, spelling.hint);
}

static bool read_part(struct assembler *as, struct part *part)
{
    struct statement s = {vc4_take_word(as)};
    struct mnemonic mnemonic;
    as->frame->part = s.mnemonic.at;
    if (!s.mnemonic.length)
        return vc4_fail_expecting(as, "an instruction");
    if (!find_mnemonic(as, s.mnemonic, &mnemonic) || !read_arguments(as, &s))
        return false;
    *part =
        (struct part){.operations = {{.is_pinned = mnemonic.is_pinned, .op = (uint8_t)mnemonic.op}},
                      mnemonic.fields};
    if (!mnemonic.make(as, &s, part))
        return false;
    as->frame->part = s.mnemonic.at;
    return vc4_check_plain(as, s.extensions);
}

bool vc4_read_instruction(struct assembler *as)
{
    struct line line = {.joins_last = vc4_peek(as) == ';'};
    for (;;) {
        line.lets_next_join = vc4_peek(as) == ';';
        while (vc4_accept(as, ';'))
            continue;
        if (vc4_peek(as) == '\n')
            return !line.count || vc4_put_line(as, &line);
        if (line.count == MOST_PARTS)
            return vc4_fail_expecting(as, "the end of the line");
        line.places[line.count] = as->at;
        if (!vc4_spend(as, STEPS_FOR_A_PART) || !read_part(as, &line.parts[line.count++]))
            return false;
    }
}
