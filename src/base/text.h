/* Reading and quoting what people type. Nothing here depends on the locale. */
#pragma once

#include "base/bytes.h"

/* The whole text must be a decimal number that fits. */
bool text_to_count(const char *text, uint64_t *value);
bool text_to_real(const char *text, double *value);

/* Whether a file's name ends so, in either case. `ending` is in lower case. */
bool text_has_ending(const char *name, const char *ending);

/* Puts '?' for each control character that is not among the `spared`, so that a user's words cannot
 * steer a terminal. */
void text_mask_controls(char *text, size_t size, const char *spared);

/* As bytes_printf, for a part of one line: a newline in an argument is masked too. */
void text_print_inline(struct bytes *out, const char *format, ...) PRINTF_LIKE(2);

/* Skips the byte-order mark that some editors put first. */
const char *text_skip_bom(const char *text);

/* By its byte-order mark. */
bool text_is_utf16(const char *text);

/* Appends a text without what editors differ in: each line ends in '\n' whether it had LF, CRLF or
 * CR, and none starts with a byte-order mark. Lines keep the numbers that clang gives them. */
void text_normalize(const char *text, struct bytes *out);

/* Where a line of such a text starts, counting from 1. NULL if it has no such line. */
const char *text_find_line(const char *text, uint64_t line);

/* The ending of a noun that is counted. */
#define PLURAL(count) ((count) == 1 ? "" : "s")

/* Appends a caret that stands under a column of that line, counting from 1. */
void text_point_at(const char *line, uint32_t column, struct bytes *out);

/* Appends a line of source, and below it such a caret unless the column is 0. */
void text_quote(const char *line, uint32_t column, struct bytes *out);

/* Appends the numbers in a mask, as "lane 2" or "lanes 0-3, 6". */
void text_name_lanes(uint64_t lanes, struct bytes *out);

/* Finds the name that a misspelt word most likely meant. Start with `{.word = ...}`, offer every
 * name, then read `hint`: " (did you mean 'x'?)", or empty if nothing came close. */
struct spelling {
    const char *word;
    size_t distance;
    char hint[96];
};

void spelling_offer(struct spelling *spelling, const char *name);

/* As C has it, in the fewest digits: 0.11f or 2.0f. */
void text_put_float_literal(float value, struct bytes *out);
