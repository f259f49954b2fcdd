/* Reading and quoting what people type. Nothing here depends on the locale. */
#pragma once

#include "base/bytes.h"

/* The whole text must be a decimal number that fits. */
bool text_to_count(const char *text, uint64_t *value);
bool text_to_real(const char *text, double *value);

/* Skips the byte-order mark that some editors put first. */
const char *text_skip_bom(const char *text);

/* Appends a line of source, and below it a caret under a column that counts from 1. */
void text_quote(const char *line, uint32_t column, struct bytes *out);

/* Appends the numbers in a mask, as "lane 2" or "lanes 0-3, 6". */
void text_name_lanes(uint32_t lanes, struct bytes *out);

/* Finds the name that a misspelt word most likely meant. Start with `{.word = ...}`, offer every
 * name, then read `hint`: " (did you mean 'x'?)", or empty if nothing came close. */
struct spelling {
    const char *word;
    size_t distance;
    char hint[96];
};

void spelling_offer(struct spelling *spelling, const char *name);
