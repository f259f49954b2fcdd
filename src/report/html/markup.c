/* Small pieces that all parts of a page use. */
#include "report/html/parts.h"
#include "tools/profile/profile.h"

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

double share_of(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

void put_anchor(const struct section *s, const json_t *entry)
{
    uint32_t hash = 0;
    for (const char *c = json_text_at(entry, "file"); *c; c++)
        hash = hash * 31 + (unsigned char)*c;
    PUT(s->out, "k%zu-%x-%lld", s->number, hash, json_integer_at(entry, "line"));
}

void put_place(const struct section *s, const json_t *entry)
{
    if (!json_integer_at(entry, "line"))
        return;
    PUT(s->out, "<a href=\"#");
    put_anchor(s, entry);
    PUT(s->out, "\" title=\"");
    put_text(s->out, json_text_at(entry, "file"));
    PUT(s->out, "\">line %lld</a>: ", json_integer_at(entry, "line"));
}

void put_colour(struct bytes *out, const char *state)
{
    const char *known = state_names[STATE_other_warps];
    for (size_t i = 0; i < STATE_COUNT; i++)
        known = same_text(state, state_names[i]) ? state_names[i] : known;
    PUT(out, "var(--%s)", known);
}

void put_legend(struct bytes *out)
{
    PUT(out, "<p class=legend>");
    for (size_t i = 0; i < STATE_COUNT; i++) {
        PUT(out, "<span><i style=\"background:var(--%s)\"></i>", state_names[i]);
        put_name(out, state_names[i]);
        PUT(out, "</span> ");
    }
    PUT(out, "</p>\n");
}

void put_states(struct bytes *out, const json_t *entry, double whole)
{
    const json_t *stalls = json_object_get(entry, "stalls");
    double all = json_real_at(entry, "warp_cycles"), issuing = all;
    for (size_t i = STATE_issue + 1; i < STATE_COUNT; i++)
        issuing -= json_real_at(stalls, state_names[i]);
    PUT(out, "<span class=bar>");
    for (size_t i = 0; i < STATE_COUNT; i++) {
        double cycles = i == STATE_issue ? issuing : json_real_at(stalls, state_names[i]);
        if (share_of(cycles, whole) < 0.002)
            continue;
        PUT(out, "<i style=\"width:%.1f%%;background:var(--%s)\" title=\"", 100 * cycles / whole,
            state_names[i]);
        put_name(out, state_names[i]);
        PUT(out, ": %.0f%%\"></i>", 100 * cycles / all);
    }
    PUT(out, "</span>");
}
