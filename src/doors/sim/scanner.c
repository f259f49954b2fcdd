#include "doors/sim/scanner.h"

#define BLANKS " \t\r\n\f\v"

const char *scanner_next(struct scanner *scanner)
{
    const char *at = scanner->rest;
    unsigned line = scanner->line;
    while (*at == '#' || (*at && strchr(BLANKS, *at))) {
        line += *at == '\n';
        at += *at == '#' ? strcspn(at, "\n") : 1;
    }
    size_t length = *at == '<' || *at == '>' ? 1 : strcspn(at, BLANKS "#<>");
    scanner->word = path_format("%.*s", (int)MIN(length, sizeof scanner->word.text - 1), at);
    scanner->rest = at + length;
    if (length)
        scanner->line = line;
    return scanner->word.text;
}
