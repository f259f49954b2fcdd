/* What an expression stands for. */
#pragma once

#include "base/diag.h"
#include "target/vc4/isa/isa.h"

/* A word of the source, which no NUL ends. */
struct token {
    const char *at;
    int length;
};

#define TOKEN(token) (token).length, (token).at /* for "%.*s" */

static inline bool token_is(struct token token, const char *text)
{
    return text && token.length && *text == *token.at && strlen(text) == (size_t)token.length &&
           memcmp(token.at, text, (size_t)token.length) == 0;
}

/* An extension such as .8asf. A zeroed one does nothing. */
struct packing {
    uint8_t mode; /* an enum vc4_packing */
    bool saturates;
    char type; /* 'i', 'f', or 0 if the instruction is to say */
};

enum { IN_A = 1 << FILE_A, IN_B = 1 << FILE_B, IN_BOTH = IN_A | IN_B };
enum { BY_R5 = VC4_LANES }; /* a rotation */
enum { ADDRESS_OF_R4 = WRITE_R5 - 1 };

struct named_register {
    uint8_t address; /* an accumulator's is WRITE_R0 plus its number */
    uint8_t files;   /* through which it can be reached */
    bool is_accumulator, is_readable, is_writable;
    uint8_t rotation; /* as an operand: the lanes by which its value moves up */
    struct packing packing;
};

static const struct named_register NO_REGISTER = {WRITE_NOTHING, IN_BOTH, false, true, true};

/* Values of different kinds compare in this order. */
enum value_kind { AN_INTEGER, A_FLOAT, A_VECTOR, A_REGISTER, A_SEMAPHORE, A_LABEL };

/* A vector's integer is the word of its load, with these above. */
#define HAS_NEGATIVE_LANE (INT64_C(1) << 32)
#define HAS_LARGE_LANE (INT64_C(1) << 33)

struct value {
    enum value_kind kind;
    union {
        int64_t integer; /* also a label's address, and the word of a semaphore's instruction */
        double real;
        struct named_register reg;
    };
};

static inline struct value integer_value(int64_t integer)
{
    return (struct value){AN_INTEGER, .integer = integer};
}

static inline bool is_number(struct value value)
{
    return value.kind <= A_FLOAT;
}

static inline double real_of(struct value value)
{
    return value.kind == A_FLOAT ? value.real : (double)value.integer;
}

static inline bool is_packed(struct packing packing)
{
    return packing.mode || packing.saturates;
}

/* Such as "a label". */
const char *vc4_kind_name(struct value value);

/* Each is false if the name is none. The first also knows the semaphores. */
bool vc4_register_named(struct token name, struct value *value);
bool vc4_packing_named(struct token name, struct packing *packing);

/* The 32 bits of a number. */
bool vc4_word_of(struct value value, uint32_t *word, struct diag *diag);

struct binary_operator;
struct unary_operator;

/* The longest with which the text starts, or NULL. A greater precedence binds more tightly. */
const struct binary_operator *vc4_binary_at(const char *text, size_t *length, unsigned *precedence);
/* Leaves the result in `left`. */
bool vc4_apply_binary(const struct binary_operator *op, struct value *left, struct value right,
                      struct diag *diag);

/* A sign, or a name such as log2 or isRegister. NULL if there is none such. */
const struct unary_operator *vc4_unary_named(struct token name);
bool vc4_apply_unary(const struct unary_operator *op, struct value *value, struct diag *diag);
