#include "base/text.h"

#include <errno.h>
#include <float.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

bool text_to_count(const char *text, uint64_t *value)
{
    if (text[0] < '0' || text[0] > '9')
        return false;
    char *end;
    errno = 0;
    *value = strtoull(text, &end, 10);
    return errno == 0 && *end == '\0';
}

bool text_to_real(const char *text, double *value)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        return false;
    char *end;
    *value = strtod_l(text, &end, plain);
    freelocale(plain);
    return end != text && *end == '\0';
}

static int lower_case(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool text_has_ending(const char *name, const char *ending)
{
    if (strlen(name) < strlen(ending))
        return false;
    for (name += strlen(name) - strlen(ending); *name; name++, ending++)
        if (lower_case(*name) != *ending)
            return false;
    return true;
}

void text_mask_controls(char *text, size_t size, const char *spared)
{
    for (size_t i = 0; i < size; i++) {
        unsigned char c = (unsigned char)text[i],
                      next = i + 1 < size ? (unsigned char)text[i + 1] : 0;
        if ((c < ' ' && !(c && strchr(spared, c))) || c == 0x7f)
            text[i] = '?';
        else if (c == 0xc2 && next >= 0x80 && next < 0xa0) /* the C1 set, in UTF-8 */
            text[i] = text[i + 1] = '?';
    }
}

void text_print_inline(struct bytes *out, const char *format, ...)
{
    size_t start = out->size;
    va_list args;
    va_start(args, format);
    bytes_vprintf(out, format, args);
    va_end(args);
    if (out->size > start)
        text_mask_controls(out->data + start, out->size - start, "\t");
}

const char *text_skip_bom(const char *text)
{
    static const char BOM[] = "\xEF\xBB\xBF";
    return starts_with(text, BOM) ? text + strlen(BOM) : text;
}

bool text_is_utf16(const char *text)
{
    return starts_with(text, "\xFF\xFE") || starts_with(text, "\xFE\xFF");
}

void text_normalize(const char *text, struct bytes *out)
{
    while (*(text = text_skip_bom(text))) {
        size_t length = strcspn(text, "\r\n");
        bytes_append(out, text, length);
        text += length;
        if (*text) {
            bytes_append_text(out, "\n");
            text += starts_with(text, "\r\n") ? 2 : 1;
        }
    }
}

const char *text_find_line(const char *text, uint64_t line)
{
    for (; line > 1 && text; line--) {
        const char *end = strchr(text, '\n');
        text = end ? end + 1 : NULL;
    }
    return line ? text : NULL;
}

void text_point_at(const char *line, uint32_t column, struct bytes *out)
{
    for (uint32_t i = 0; i + 1 < column && line[i]; i++) {
        bool continues_character = (line[i] & 0xC0) == 0x80;
        if (!continues_character)
            bytes_append_text(out, line[i] == '\t' ? "\t" : " ");
    }
    bytes_append_text(out, "^");
}

void text_quote(const char *line, uint32_t column, struct bytes *out)
{
    bytes_printf(out, "%s\n", line);
    if (column == 0)
        return;
    text_point_at(line, column, out);
    bytes_append_text(out, "\n");
}

enum { LONGEST_NAME = 63 };

/* Levenshtein's distance without regard to case, one row at a time. */
static size_t edit_distance(const char *word, const char *name)
{
    size_t length = strnlen(name, LONGEST_NAME), row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *word; word++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (lower_case(*word) != lower_case(name[j - 1]));
            size_t shifted = MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = MIN(replaced, shifted);
        }
    }
    return row[length];
}

void spelling_offer(struct spelling *spelling, const char *name)
{
    size_t distance = edit_distance(spelling->word, name);
    bool is_part = strlen(spelling->word) >= 4 && strstr(name, spelling->word);
    bool is_close = is_part || distance <= MAX(2U, 1 + strlen(name) / 4);
    if (!is_close || (spelling->hint[0] && distance >= spelling->distance))
        return;
    spelling->distance = distance;
    snprintf(spelling->hint, sizeof spelling->hint, " (did you mean '%s'?)", name);
}

void text_name_lanes(uint64_t lanes, struct bytes *out)
{
    const char *separator = lanes & (lanes - 1) ? "lanes " : "lane ";
    for (uint64_t left = lanes; left; separator = ", ") {
        unsigned first = (unsigned)__builtin_ctzll(left),
                 count = (unsigned)__builtin_ctzg(~(left >> first), 64);
        bytes_printf(out, "%s%u", separator, first);
        if (count > 1)
            bytes_printf(out, "-%u", first + count - 1);
        left &= ~low_bits(first + count);
    }
}

void text_put_float_literal(float value, struct bytes *out)
{
    char digits[32];
    for (int precision = FLT_DIG; precision <= FLT_DECIMAL_DIG; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (strtof(digits, NULL) == value)
            break;
    }
    bytes_printf(out, "%s%sf", digits, strpbrk(digits, ".e") ? "" : ".0");
}
