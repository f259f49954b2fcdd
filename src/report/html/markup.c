/* Small pieces that all parts of a page use. */
#include "report/html/parts.h"

#include <stdio.h>

#pragma clang diagnostic ignored "-Wc23-extensions"
static const char STYLE[] = {
#embed "style.css" suffix(, 0)
};

void put_head(struct bytes *out, const char *heading, bool has_estimates)
{
    PUT(out,
        "<!doctype html>\n<html lang=en><meta charset=utf-8>\n"
        "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src "
        "'unsafe-inline'\">\n"
        "<meta name=viewport content=\"width=device-width\"><title>heddle report</title>\n"
        "<style>\n%s</style>\n<h1>%s</h1>\n",
        STYLE, heading);
    if (has_estimates)
        PUT(out, "<p class=note>Counters are exact. Cycles are an estimate, from a model of the "
                 "architecture and not of a vendor's compiler.</p>\n");
}

void put_part(struct bytes *out, const char *text, size_t length)
{
    for (const char *end = text + length; text < end; text++) {
        unsigned char c = (unsigned char)*text;
        if (strchr("<>&\"'", c))
            PUT(out, "&#%d;", c);
        else if (c >= ' ' || c == '\t' || c == '\n')
            bytes_append(out, text, 1);
    }
}

void put_text(struct bytes *out, const char *text)
{
    put_part(out, text, strlen(text));
}

void put_name(struct bytes *out, const char *name)
{
    for (; *name; name++)
        put_part(out, *name == '_' ? " " : name, 1);
}

void put_count(struct bytes *out, double count)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.0f", count);
    for (const char *digit = digits; *digit; digit++)
        PUT(out, digit > digits && strlen(digit) % 3 == 0 ? ",%c" : "%c", *digit);
}

struct scaled in_thousands(double amount)
{
    static const char *const PREFIXES[] = {"", "k", "M", "G", "T", "P"};
    size_t i = 0;
    for (; amount >= 999.5 && i + 1 < COUNT_OF(PREFIXES); i++)
        amount /= 1000;
    return (struct scaled){amount, PREFIXES[i]};
}

double share_of(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

const char *estimate_mark(const json_t *entry)
{
    return json_is_set(entry, "estimated") ? " <small>(estimate)</small>" : "";
}

struct anchor anchor_of(const struct section *s, const json_t *entry)
{
    uint32_t hash = 0;
    for (const char *c = json_text_at(entry, "file"); *c; c++)
        hash = hash * 31 + (unsigned char)*c;
    struct anchor anchor;
    snprintf(anchor.text, sizeof anchor.text, "k%zu-%x-%lld", s->number, hash,
             json_integer_at(entry, "line"));
    return anchor;
}

void put_place(const struct section *s, const json_t *entry)
{
    if (!json_integer_at(entry, "line"))
        return;
    PUT(s->out, "<a href=#%s title=\"", anchor_of(s, entry).text);
    put_text(s->out, json_text_at(entry, "file"));
    PUT(s->out, "\">");
    /* Such a file is mostly a library's, and a bare line would be taken for the user's own. */
    if (!json_object_get(entry, "source")) {
        put_text(s->out, basename(json_text_at(entry, "file")));
        PUT(s->out, ", ");
    }
    PUT(s->out, "line %lld</a>: ", json_integer_at(entry, "line"));
}
