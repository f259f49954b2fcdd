/* Reading the text, and saying where it is wrong. */
#include "base/text.h"
#include "target/vc4/syntax/assembler.h"

enum { DEEPEST = 400, MOST_NOTES = 4, LONGEST_QUOTE = 400 };

static const char *start_of_line(const struct source *source, const char *at)
{
    while (at > bytes_text(&source->text) && at[-1] != '\n')
        at--;
    return at;
}

static void print_place(const struct source *source, const char *at, struct bytes *out)
{
    unsigned line = 1;
    for (const char *c = bytes_text(&source->text); c < at; c++)
        line += *c == '\n';
    text_print_inline(out, "%s:%u:%td: ", source->path, line, at - start_of_line(source, at) + 1);
}

static void quote(const struct source *source, const char *at, struct bytes *out)
{
    const char *start = start_of_line(source, at);
    struct bytes line = {0};
    bytes_append(&line, start, strcspn(start, "\n"));
    if (line.size <= LONGEST_QUOTE)
        text_quote(bytes_text(&line), (uint32_t)(at - start) + 1, out);
    bytes_free(&line);
}

static const struct source *source_of(const struct assembler *as, const struct frame *frame)
{
    return &as->sources.at[frame->block.source];
}

/* Of a long chain, the innermost few and the outermost. */
static void print_callers(struct assembler *as, const struct frame *frame)
{
    const struct frame *outermost = frame;
    for (const struct frame *f = frame; f->caller; f = f->caller)
        outermost = f->name.length ? f : outermost;
    for (unsigned notes = 0; frame->caller; frame = frame->caller)
        if (frame->name.length && source_of(as, frame->caller)->path &&
            (++notes < MOST_NOTES || frame == outermost)) {
            print_place(source_of(as, frame->caller), frame->called_at, &as->error);
            text_print_inline(&as->error, "note: '%.*s' is used here", TOKEN(frame->name));
            bytes_append_text(&as->error, "\n");
        }
}

/* An error in a built-in function is its caller's. */
static void explain(struct assembler *as, const char *message)
{
    const struct frame *frame = as->frame;
    const char *at = frame->part;
    struct token builtin = {"", 0};
    for (; !source_of(as, frame)->path && frame->caller; frame = frame->caller) {
        builtin = frame->name;
        at = frame->called_at;
    }
    print_place(source_of(as, frame), at, &as->error);
    text_print_inline(&as->error, "error: %.*s%s%s", TOKEN(builtin), builtin.length ? ": " : "",
                      message);
    bytes_append_text(&as->error, "\n");
    quote(source_of(as, frame), at, &as->error);
    print_callers(as, frame);
}

bool vc4_fail(struct assembler *as, const char *format, ...)
{
    as->has_stopped |= !as->has_guessed;
    as->steps_left -= STEPS_FOR_AN_ERROR;
    if (as->error.size)
        return false;
    struct bytes message = {0};
    va_list args;
    va_start(args, format);
    bytes_vprintf(&message, format, args);
    va_end(args);
    explain(as, bytes_text(&message));
    bytes_free(&message);
    return false;
}

bool vc4_check(struct assembler *as, bool is_fine)
{
    return is_fine || vc4_fail(as, "%s", as->diag.message);
}

/* An error before this may be only that of a guess. */
static bool stop(struct assembler *as, const char *message)
{
    if (!as->has_stopped)
        bytes_clear(&as->error);
    as->has_stopped = true;
    return vc4_fail(as, "%s", message);
}

bool vc4_has_memory(struct assembler *as, bool has_memory)
{
    return has_memory || stop(as, "out of host memory");
}

bool vc4_spend(struct assembler *as, int64_t steps)
{
    return (as->steps_left -= steps) >= 0 ||
           stop(as, "the loops, macros and functions make too many lines");
}

bool vc4_descend(struct assembler *as)
{
    if (as->depth == DEEPEST)
        return stop(as,
                    "this is nested too deeply; does something call or include itself for ever?");
    as->depth++;
    return true;
}

static const char *skip_blanks(const char *at)
{
    while (*at == ' ' || *at == '\t' || *at == '\f' || *at == '\v')
        at++;
    return at;
}

char vc4_peek(struct assembler *as)
{
    as->at = skip_blanks(as->at);
    return (char)(!*as->at || *as->at == '#' ? '\n' : *as->at);
}

bool vc4_accept(struct assembler *as, char c)
{
    return vc4_peek(as) == c && as->at++;
}

bool vc4_fail_expecting(struct assembler *as, const char *what)
{
    bool has_ended = vc4_peek(as) == '\n';
    as->frame->part = as->at;
    return vc4_fail(as, "expected %s%s", what, has_ended ? " before the end of the line" : "");
}

bool vc4_expect(struct assembler *as, char c)
{
    return vc4_accept(as, c) || vc4_fail_expecting(as, (char[]){'\'', c, '\'', 0});
}

bool vc4_expect_end(struct assembler *as)
{
    return vc4_peek(as) == '\n' || vc4_fail_expecting(as, "the end of the line");
}

static bool is_in_word(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

struct token vc4_word_at(const char *at)
{
    struct token word = {at};
    while (is_in_word(at[word.length]))
        word.length++;
    return word;
}

struct token vc4_take_word(struct assembler *as)
{
    struct token word = vc4_word_at(skip_blanks(as->at));
    as->at = word.at + word.length;
    return word;
}

bool vc4_expect_name(struct assembler *as, struct token *name)
{
    char first = vc4_peek(as);
    if (!is_in_word(first) || (first >= '0' && first <= '9'))
        return vc4_fail_expecting(as, "a name");
    *name = vc4_take_word(as);
    return true;
}

struct token vc4_label_at(const char *at)
{
    return (struct token){at, (*at == '.') + vc4_word_at(at + (*at == '.')).length};
}

bool vc4_take_label(const char **at, struct token *name)
{
    const char *start = *at = skip_blanks(*at);
    if (*start == ':') {
        *name = vc4_label_at(start + 1 + (start[1] == ':'));
        *at = name->at + name->length;
        return true;
    }
    *name = vc4_word_at(start);
    return start[name->length] == ':' && (*at = start + name->length + 1);
}

bool vc4_add_source(struct assembler *as, const char *path, struct bytes *text)
{
    struct source source = {path ? strdup(path) : NULL, *text};
    if (!text->failed && !path == !source.path && ARRAY_PUSH(as->sources, source))
        return true;
    free(source.path);
    bytes_free(text);
    return false;
}

struct block vc4_whole_source(const struct assembler *as, uint32_t source)
{
    const struct bytes *text = &as->sources.at[source].text;
    return (struct block){source, bytes_text(text), bytes_text(text) + text->size};
}
