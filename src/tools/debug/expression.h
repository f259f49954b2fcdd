/* C's expressions without side effects, with GDB's registers ($a0) and its arrays (first@count). */
#pragma once

#include "base/diag.h"
#include "target/source_type.h"

enum node_kind {
    NODE_NUMBER,
    NODE_VARIABLE,
    NODE_REGISTER,
    NODE_CALL, /* with one argument */
    NODE_MEMBER,
    NODE_CAST,
    NODE_SIZE,
    NODE_UNARY,
    NODE_BINARY,
    NODE_CHOICE,
};

/* One of two characters has the second above the first. */
#define OPERATOR(first, second) ((first) | (second) << 8)

struct node {
    enum node_kind kind;
    int operator;
    uint32_t operands[3];
    char name[64];
    uint64_t bits;
    const struct source_type *type; /* of a number or a cast */
    bool is_pointer;                /* a cast is to a pointer to that */
    bool is_subscript;              /* a sum is that of a[i] */
    uint64_t declaration;           /* of the variable that its name has last meant */
    struct source_type made;        /* room for the type of its result */
};

/* Operands come before their operations, so the last node is the whole. a[i] is *(a + i), and p->x
 * is (*p).x. */
typedef ARRAY(struct node) expression;

/* Free it either way. */
bool expression_parse(expression *nodes, const char *text, struct diag *diag);
/* After an evaluation: a hash of the variables that its names have meant. */
uint64_t expression_declarations(const expression *nodes);
