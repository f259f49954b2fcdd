#include "doors/sim/scanner.h"

#include <stdio.h>

#define BLANKS " \t\n\f\v"

const char *scanner_next(struct scanner *scanner)
{
    const char *at = scanner->rest;
    unsigned line = scanner->line;
    while (*at == '#' || (*at && strchr(BLANKS, *at))) {
        line += *at == '\n';
        at += *at == '#' ? strcspn(at, "\n") : 1;
    }
    size_t length = *at == '<' || *at == '>' ? 1 : strcspn(at, BLANKS "#<>");
    if (length <= LONGEST_WORD)
        snprintf(scanner->word, sizeof scanner->word, "%.*s", (int)length, at);
    else
        snprintf(scanner->word, sizeof scanner->word, "%.16s... of over %d characters", at,
                 LONGEST_WORD);
    scanner->rest = at + length;
    if (length)
        scanner->line = line;
    return scanner->word;
}
