#include "target/qpu/file.h"

#include "base/input.h"
#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

static const char SEPARATORS[] = " \t\r\n,[]";

static const char *skip_separators(const char *text)
{
    for (;;) {
        text += strspn(text, SEPARATORS);
        const char *end = starts_with(text, "/*") ? strstr(text + 2, "*/") : NULL;
        if (!end && !starts_with(text, "//"))
            return text;
        text = end ? end + 2 : text + strcspn(text, "\r\n");
    }
}

static bool starts_with_hex(const char *text)
{
    return starts_with(text, "0x") || starts_with(text, "0X");
}

static size_t count_digits(const char *number)
{
    return strspn(number + 2, "0123456789abcdefABCDEF");
}

/* NULL if no number stands there by itself. */
static const char *end_of_number(const char *text)
{
    if (!starts_with_hex(text) || !count_digits(text))
        return NULL;
    text += 2 + count_digits(text);
    text += strspn(text, "uUlL");
    return !*text || skip_separators(text) != text ? text : NULL;
}

/* A list in UTF-16 counts, so that it is refused and not taken for raw words. */
enum qpu_file_kind qpu_file_kind(const struct bytes *file)
{
    static const char WIDE_HEX[] = {'0', 0, 'x', 0};
    const char *text = text_skip_bom(bytes_text(file));
    if (text_is_utf16(text))
        return memmem(file->data, MIN(file->size, 16U), WIDE_HEX, sizeof WIDE_HEX)
                   ? QPU_LIST_OF_WORDS
                   : QPU_RAW_WORDS;
    if (strlen(bytes_text(file)) != file->size || !starts_with_hex(text = skip_separators(text)))
        return QPU_RAW_WORDS;
    size_t count = 0;
    for (; end_of_number(text); text = skip_separators(end_of_number(text)), count++)
        if (count_digits(text) > 8)
            return QPU_LIST_OF_WORDS;
    return count > 1 ? QPU_LIST_OF_PAIRS : QPU_LIST_OF_WORDS;
}

static unsigned line_of(const char *text, const char *at)
{
    unsigned line = 1;
    while (text < at)
        line += *text++ == '\n';
    return line;
}

static bool parse_list(const char *name, const char *text, bool has_pairs, struct bytes *code,
                       struct diag *diag)
{
    size_t count = 0;
    for (const char *at = skip_separators(text); *at; at = skip_separators(end_of_number(at))) {
        errno = 0;
        uint64_t number = strtoull(at, NULL, 16);
        if (!end_of_number(at) || errno)
            return FAIL(diag, "%s:%u: expected a number of %s", name, line_of(text, at),
                        has_pairs ? "32 bits, such as 0x100009e7"
                                  : "64 bits, such as 0x3c003186bb800000");
        bytes_append(code, &number, has_pairs ? sizeof(uint32_t) : sizeof number);
        count++;
    }
    return !has_pairs || count % 2 == 0 ||
           FAIL(diag, "%s: the list is cut short: a QPU instruction is two numbers of 32 bits",
                name);
}

bool qpu_file_parse(const char *name, const struct bytes *file, struct bytes *code,
                    struct diag *diag)
{
    enum qpu_file_kind kind = qpu_file_kind(file);
    if (!file->size)
        return FAIL(diag, "%s: the file is empty", name);
    if (kind == QPU_RAW_WORDS) {
        bytes_append(code, file->data, file->size);
        return (!code->failed || FAIL_NO_MEMORY(diag)) &&
               (file->size % sizeof(uint64_t) == 0 ||
                FAIL(diag, "%s: the file is cut short: a QPU instruction has 8 bytes", name));
    }
    if (text_is_utf16(file->data))
        return FAIL(diag, NOT_TEXT, name);
    struct bytes text = {0};
    text_normalize(file->data, &text);
    bool is_parsed = parse_list(name, bytes_text(&text), kind == QPU_LIST_OF_PAIRS, code, diag) &&
                     ((!text.failed && !code->failed) || FAIL_NO_MEMORY(diag));
    bytes_free(&text);
    return is_parsed;
}

void qpu_file_write(const struct bytes *code, enum qpu_file_kind kind, struct bytes *out)
{
    for (size_t offset = 0; offset < code->size; offset += sizeof(uint64_t)) {
        uint64_t word = qpu_word_at(code, offset);
        if (kind == QPU_RAW_WORDS)
            bytes_append(out, &word, sizeof word);
        else if (kind == QPU_LIST_OF_WORDS)
            bytes_printf(out, "0x%016" PRIx64 "\n", word);
        else
            bytes_printf(out, "0x%08x, 0x%08x,\n", (uint32_t)word, (uint32_t)(word >> 32));
    }
}
