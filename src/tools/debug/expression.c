#include "tools/debug/expression.h"

#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>

/* It also bounds the depth of an evaluation. */
enum { MOST_NODES = 128 };

struct parser {
    const char *at;
    expression *nodes;
    struct diag *diag;
    unsigned depth;
};

static bool parse_choice(struct parser *p);
static bool parse_unary(struct parser *p);

static uint32_t last(const struct parser *p)
{
    return p->nodes->count - 1;
}

static bool add(struct parser *p, struct node node)
{
    if (p->nodes->count == MOST_NODES)
        return FAIL(p->diag, "an expression may have %d parts at most", MOST_NODES);
    return ARRAY_PUSH(*p->nodes, node) || FAIL_NO_MEMORY(p->diag);
}

static bool add_unary(struct parser *p, int operator)
{
    return add(p, (struct node){NODE_UNARY, operator, {last(p)}});
}

static bool add_int(struct parser *p, uint32_t value)
{
    return add(p, (struct node){NODE_NUMBER, .bits = value, .type = scalar_type(TYPE_SIGNED, 4)});
}

static char peek(struct parser *p)
{
    p->at += strspn(p->at, " \t");
    return *p->at;
}

static bool accept(struct parser *p, const char *token)
{
    bool is_there = peek(p) && starts_with(p->at, token);
    p->at += is_there ? strlen(token) : 0;
    return is_there;
}

static bool unexpected(struct parser *p, const char *wanted)
{
    return peek(p) ? FAIL(p->diag, "expected %s before '%.20s'", wanted, p->at)
                   : FAIL(p->diag, "expected %s at the end", wanted);
}

static bool expect(struct parser *p, const char *token)
{
    return accept(p, token) || unexpected(p, token);
}

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] & 0x80)
        length++;
    return length;
}

static bool accept_word(struct parser *p, const char *word)
{
    return peek(p) && name_length(p->at) == strlen(word) && accept(p, word);
}

static bool parse_name(struct parser *p, struct node *node)
{
    size_t length = peek(p) ? name_length(p->at) : 0;
    if (!length || length >= sizeof node->name)
        return unexpected(p, length ? "a shorter name" : "a name or a number");
    memcpy(node->name, p->at, length);
    node->name[length] = '\0';
    p->at += length;
    return true;
}

static bool parse_real(struct parser *p, char *text)
{
    bool is_float = tolower((unsigned char)text[strlen(text) - 1]) == 'f';
    double value;
    text[strlen(text) - is_float] = '\0';
    return (text_to_real(text, &value) || FAIL(p->diag, "'%s' is no number", text)) &&
           add(p, (struct node){NODE_NUMBER,
                                .bits = is_float ? __builtin_bit_cast(uint32_t, (float)value)
                                                 : __builtin_bit_cast(uint64_t, value),
                                .type = scalar_type(TYPE_REAL, is_float ? 4 : 8)});
}

static bool parse_integer(struct parser *p, const char *text)
{
    char *suffix;
    errno = 0;
    uint64_t value = strtoull(text, &suffix, 0);
    if (errno || suffix[strspn(suffix, "uUlL")])
        return FAIL(p->diag, "'%s' is no number of 64 bits", text);
    bool may_lack_sign = strpbrk(suffix, "uU") || text[0] == '0';
    uint32_t size = strpbrk(suffix, "lL") || value >> (31 + may_lack_sign) ? 8 : 4;
    bool is_unsigned = strpbrk(suffix, "uU") || value >> (size * 8 - 1);
    return add(p,
               (struct node){NODE_NUMBER, .bits = value,
                             .type = scalar_type(is_unsigned ? TYPE_UNSIGNED : TYPE_SIGNED, size)});
}

static bool parse_number(struct parser *p)
{
    char text[64];
    bool is_hex = strncasecmp(p->at, "0x", 2) == 0;
    size_t length = 0;
    while (name_length(p->at + length) || p->at[length] == '.' ||
           (!is_hex && p->at[length] && strchr("+-", p->at[length]) &&
            strchr("eE", p->at[length - 1])))
        length++;
    if (length >= sizeof text)
        return unexpected(p, "a shorter number");
    snprintf(text, sizeof text, "%.*s", (int)length, p->at);
    p->at += length;
    return !is_hex && strpbrk(text, ".eE") ? parse_real(p, text) : parse_integer(p, text);
}

/* After its quote. */
static bool parse_character(struct parser *p)
{
    static const char ESCAPES[] = "0nrt\\'", MEANINGS[] = "\0\n\r\t\\'";
    bool is_escaped = *p->at == '\\';
    p->at += is_escaped;
    const char *escape = strchr(ESCAPES, *p->at);
    if (!*p->at || (is_escaped && !escape))
        return unexpected(p, "a character");
    unsigned char value = (unsigned char)(is_escaped ? MEANINGS[escape - ESCAPES] : *p->at);
    p->at++;
    return expect(p, "'") && add_int(p, value);
}

static bool parse_primary(struct parser *p)
{
    if (accept(p, "'"))
        return parse_character(p);
    if (accept_word(p, "true"))
        return add_int(p, 1);
    if (accept_word(p, "false"))
        return add_int(p, 0);
    if (isdigit((unsigned char)peek(p)) || (*p->at == '.' && isdigit((unsigned char)p->at[1])))
        return parse_number(p);
    if (accept(p, "("))
        return parse_choice(p) && expect(p, ")");
    struct node node = {accept(p, "$") ? NODE_REGISTER : NODE_VARIABLE};
    if (!parse_name(p, &node))
        return false;
    if (node.kind == NODE_REGISTER || !accept(p, "("))
        return add(p, node);
    if (!parse_choice(p) || !expect(p, ")"))
        return false;
    node.kind = NODE_CALL;
    node.operands[0] = last(p);
    return add(p, node);
}

static bool parse_member(struct parser *p)
{
    struct node node = {NODE_MEMBER, .operands = {last(p)}};
    return parse_name(p, &node) && add(p, node);
}

static bool parse_subscript(struct parser *p)
{
    uint32_t array = last(p);
    return parse_choice(p) && expect(p, "]") &&
           add(p, (struct node){NODE_BINARY, '+', {array, last(p)}, .is_subscript = true}) &&
           add_unary(p, '*');
}

static bool parse_postfix(struct parser *p)
{
    for (bool is_fine = parse_primary(p); is_fine;)
        if (accept(p, "["))
            is_fine = parse_subscript(p);
        else if (accept(p, "."))
            is_fine = parse_member(p);
        else if (accept(p, "->"))
            is_fine = add_unary(p, '*') && parse_member(p);
        else
            return true;
    return false;
}

static bool is_qualifier(const char *word)
{
    static const char *const WORDS[] = {"const",    "volatile", "global", "local",
                                        "constant", "private",  "signed"};
    word += starts_with(word, "__") ? 2 : 0;
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (same_text(word, WORDS[i]))
            return true;
    return false;
}

/* Of several words, as in `unsigned short int`. NULL unless they name a number, or void. */
static const struct source_type *parse_type(struct parser *p)
{
    const struct source_type *type = NULL;
    bool is_unsigned = false;
    for (struct node word; parse_name(p, &word);) {
        const struct source_type *named = scalar_type_named(word.name);
        if (!named && !is_qualifier(word.name))
            return NULL;
        is_unsigned |= same_text(word.name, "unsigned");
        type = named && (!type || named->size != sizeof(int32_t)) ? named : type;
    }
    return type && is_unsigned ? scalar_type(TYPE_UNSIGNED, type->size) : type;
}

/* Takes a cast to a number, or to a pointer to one, if that comes next. */
static bool accept_cast(struct parser *p, struct node *cast)
{
    struct parser ahead = {p->at, .diag = &(struct diag){0}};
    if (!accept(&ahead, "(") || !(cast->type = parse_type(&ahead)))
        return false;
    cast->is_pointer = accept(&ahead, "*");
    if (!accept(&ahead, ")"))
        return false;
    p->at = ahead.at;
    return true;
}

static bool parse_size(struct parser *p)
{
    struct node cast;
    if (!accept_cast(p, &cast))
        return parse_unary(p) && add(p, (struct node){NODE_SIZE, .operands = {last(p)}});
    return cast.is_pointer ? FAIL(p->diag, "for the size of a pointer, name a variable")
                           : add_int(p, cast.type->size);
}

static bool parse_prefixed(struct parser *p)
{
    struct node cast = {NODE_CAST};
    char operator= peek(p);
    if (operator&& strchr("-+!~*&", operator)) {
        p->at++;
        return parse_unary(p) && add_unary(p, operator);
    }
    if (accept_word(p, "sizeof"))
        return parse_size(p);
    if (!accept_cast(p, &cast))
        return parse_postfix(p);
    if (!parse_unary(p))
        return false;
    cast.operands[0] = last(p);
    return add(p, cast);
}

static bool nest(struct parser *p, bool (*parse)(struct parser *p))
{
    bool is_parsed =
        ++p->depth <= MOST_NODES ? parse(p) : FAIL(p->diag, "the expression is nested too deeply");
    p->depth--;
    return is_parsed;
}

static bool parse_unary(struct parser *p)
{
    return nest(p, parse_prefixed);
}

/* The longer tokens come first. */
static const struct binary_operator {
    char token[3];
    unsigned precedence;
} BINARY_OPERATORS[] = {{"||", 1}, {"&&", 2}, {"==", 6}, {"!=", 6}, {"<=", 7}, {">=", 7}, {"<<", 8},
                        {">>", 8}, {"|", 3},  {"^", 4},  {"&", 5},  {"<", 7},  {">", 7},  {"@", 9},
                        {"+", 10}, {"-", 10}, {"*", 11}, {"/", 11}, {"%", 11}, {""}};

static bool parse_binary(struct parser *p, unsigned least)
{
    for (bool is_fine = parse_unary(p); is_fine;) {
        const struct binary_operator *next = BINARY_OPERATORS;
        for (peek(p); !starts_with(p->at, next->token);)
            next++;
        if (next->precedence < least)
            return true;
        uint32_t left = last(p);
        p->at += strlen(next->token);
        is_fine =
            parse_binary(p, next->precedence + 1) &&
            add(p, (struct node){
                       NODE_BINARY, OPERATOR(next->token[0], next->token[1]), {left, last(p)}});
    }
    return false;
}

static bool parse_choice(struct parser *p)
{
    struct node choice = {NODE_CHOICE};
    if (!parse_binary(p, 1))
        return false;
    if (!accept(p, "?"))
        return true;
    choice.operands[0] = last(p);
    if (!nest(p, parse_choice) || !expect(p, ":"))
        return false;
    choice.operands[1] = last(p);
    if (!nest(p, parse_choice))
        return false;
    choice.operands[2] = last(p);
    return add(p, choice);
}

uint64_t expression_declarations(const expression *nodes)
{
    uint64_t hash = 0;
    EACH (node, *nodes)
        hash = hash * 0x100000001b3 + node->declaration;
    return hash;
}

bool expression_parse(expression *nodes, const char *text, struct diag *diag)
{
    struct parser p = {text, nodes, diag};
    nodes->count = 0;
    if (!parse_choice(&p))
        return false;
    if (peek(&p) == '=')
        return FAIL(diag, "nothing can be assigned, since a run must repeat; to compare, write ==");
    return !peek(&p) || unexpected(&p, "an operator");
}
