/* The option strings of OpenCL's build calls, and of `heddle cc`. */
#pragma once

#include "base/array.h"
#include "base/bytes.h"

/* A list of strings that grows. A zeroed one is empty. */
struct words {
    struct bytes text; /* each ends in a NUL */
    size_t count;
};

void words_add(struct words *words, const char *word);

#define EACH_WORD(word, words)                 \
    for (const char *word = (words).text.data; \
         (word) && (word) < (words).text.data + (words).text.size; (word) += strlen(word) + 1)

/* Appends a word to a string of options, so that it stays one word. */
void options_append_quoted(struct bytes *options, const char *word);

/* Checks compiler options and turns them into arguments of clang. Also lists the folders of -I.
 * What is wrong goes to `log`. */
bool options_for_clang(const char *options, struct words *arguments, struct words *folders,
                       struct bytes *log);

/* The same for C or C++. */
bool options_for_c(const char *options, bool is_cxx, struct words *arguments, struct words *folders,
                   struct bytes *log);

bool options_for_link(const char *options, bool *makes_library, struct bytes *log);
