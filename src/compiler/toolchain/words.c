#include "compiler/toolchain/words.h"

void words_add(struct words *words, const char *word)
{
    bytes_append(&words->text, word, strlen(word) + 1);
    words->count++;
}

void words_add_once(struct words *words, const char *word)
{
    EACH_WORD (known, *words)
        if (same_text(known, word))
            return;
    words_add(words, word);
}
