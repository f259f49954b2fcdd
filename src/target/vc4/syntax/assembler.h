/* The assembler's state, and what its files give one another.
 *
 * It interprets the source as it reads it: a macro, a function or a loop is a block of the text
 * that is run again. A label that is not yet defined has its address of the pass before, and passes
 * repeat until one gives what the last gave. Only then does an error count, since a wrong guess may
 * have caused it.
 *
 * A function that reads starts at `at` and leaves that after what it has read. If it returns false,
 * it has called vc4_fail. */
#pragma once

#include "base/array.h"
#include "base/bytes.h"
#include "target/vc4/syntax/draft.h"

enum { MOST_ARGUMENTS = 32, MOST_PARTS = 8, MOST_TURNS = 1 << 20, NAME_BUCKETS = 1024 };
/* A step is about the time for one operand. */
enum { CHARACTERS_IN_A_STEP = 32, STEPS_FOR_A_PART = 32, STEPS_FOR_AN_ERROR = 64 };

struct source {
    char *path; /* NULL for the built-in vc4.qinc */
    struct bytes text;
};

/* Whole lines, or the expression that ends one. */
struct block {
    uint32_t source;
    const char *start, *end;
};

/* A block that is being run. */
struct frame {
    struct frame *caller;
    const char *called_at; /* in the caller's source */
    struct block block;
    struct token name; /* if it is the body of a macro or a function, or an included file */
    const char *part;  /* the start of what an error is to point at */
};

struct routine {
    const char *parameters; /* their list in the source; NULL if there is no such routine */
    struct block body;
};

struct constant {
    bool is_set, is_final;
    struct value value;
};

/* All that a name stands for. Indices count from 1, so that 0 is none. */
struct name {
    struct token token;
    uint32_t next; /* in its bucket */
    uint32_t local;
    struct constant global;
    struct routine macro, function;
    uint32_t last_label;
    uint32_t next_label; /* among those of the pass before, the first that this has not reached */
};

struct local {
    uint32_t name, shadowed;
    struct constant constant;
};

struct scope {
    const struct scope *outer;
    uint32_t number, first_local;
};

struct label {
    uint32_t name, scope, address;
    uint32_t previous, next; /* of the same name */
};

/* Eight bytes of the output. */
struct slot {
    union vc4_inst inst;
    uint32_t draft; /* if a line may still join it */
    bool has_label; /* a relative branch that must be adjusted if it moves */
};

struct pass {
    ARRAY(struct slot) slots;
    ARRAY(struct label) labels;
};

struct assembler {
    ARRAY(struct source) sources;
    struct frame *frame;
    const char *at;
    struct value *result; /* of the function that is running */
    bool has_result;
    uint32_t depth;
    int64_t steps_left;

    ARRAY(struct name) names;
    uint32_t buckets[NAME_BUCKETS];
    ARRAY(struct local) locals;
    const struct scope *scope;
    uint32_t scope_count;

    struct pass now, before;
    bool is_first_pass, has_guessed;
    ARRAY(struct draft) drafts;
    uint32_t back; /* how many slots before the end the next goes */
    bool is_in_back;
    uint32_t data_bits; /* that are filled in the slot before that; 0 if it is full */

    struct diag diag;   /* for callees to fill */
    struct bytes error; /* the first of this pass */
    bool has_stopped;   /* by an error that no other pass can mend */
};

/* source.c: the text. Reading skips blanks first, and a comment counts as the line's end. */

bool vc4_fail(struct assembler *as, const char *format, ...) PRINTF_LIKE(2);
/* Passes a callee's success on, and fails with `diag` otherwise. */
bool vc4_check(struct assembler *as, bool is_fine);
bool vc4_has_memory(struct assembler *as, bool has_memory);
/* These bound the time and the stack. Each successful descent needs its `depth--`. */
bool vc4_spend(struct assembler *as, int64_t steps);
bool vc4_descend(struct assembler *as);

char vc4_peek(struct assembler *as); /* '\n' at the end of the line */
bool vc4_accept(struct assembler *as, char c);
bool vc4_expect(struct assembler *as, char c);
bool vc4_expect_end(struct assembler *as);
bool vc4_fail_expecting(struct assembler *as, const char *what);
/* Letters, digits and underscores, at that very place. It may be empty. */
struct token vc4_word_at(const char *at);
struct token vc4_take_word(struct assembler *as);
bool vc4_expect_name(struct assembler *as, struct token *name);
/* What follows a colon. */
struct token vc4_label_at(const char *at);
/* Moves past a label's definition, if there is one. A bare colon gives an empty name. */
bool vc4_take_label(const char **at, struct token *name);

/* Takes over the text. */
bool vc4_add_source(struct assembler *as, const char *path, struct bytes *text);
struct block vc4_whole_source(const struct assembler *as, uint32_t source);

/* symbols.c: names, scopes and labels. */

/* A pointer to a name holds until the next is added. */
struct name *vc4_find_name(const struct assembler *as, struct token token);
struct name *vc4_add_name(struct assembler *as, struct token token);
/* The innermost that is set, or NULL. */
struct constant *vc4_find_constant(const struct assembler *as, struct token token);
bool vc4_set_constant(struct assembler *as, struct token token, struct constant constant,
                      bool is_local);
bool vc4_unset_constant(struct assembler *as, struct token token, bool is_local);
void vc4_open_scope(struct assembler *as, struct scope *scope);
void vc4_close_scope(struct assembler *as);
bool vc4_define_label(struct assembler *as, struct token token);
bool vc4_find_label(struct assembler *as, struct token token, struct value *value);
/* Forgets all but where the labels were. */
void vc4_restart_names(struct assembler *as);

/* expression.c */

bool vc4_read_value(struct assembler *as, struct value *value);
bool vc4_read_integer(struct assembler *as, int64_t least, int64_t most, int64_t *integer);

/* instruction.c: the rest of a line of instructions. */

bool vc4_read_instruction(struct assembler *as);

/* output.c */

/* `places` has where each part starts. */
struct line {
    struct part parts[MOST_PARTS];
    const char *places[MOST_PARTS];
    size_t count;
    bool joins_last, lets_next_join;
};

uint32_t vc4_address(const struct assembler *as);
bool vc4_put_line(struct assembler *as, const struct line *line);
bool vc4_put_data(struct assembler *as, uint64_t data, unsigned bits);
bool vc4_put_clone(struct assembler *as, uint64_t address);
void vc4_forbid_joining(struct assembler *as);

/* directives.c: after the dot. */

bool vc4_run_directive(struct assembler *as);

/* data.c: after the directive's name. */

bool vc4_read_data(struct assembler *as, unsigned bits, bool are_reals);
bool vc4_read_alignment(struct assembler *as);
bool vc4_read_clone(struct assembler *as);

/* lines.c */

/* Each leaves `at` as it was. The second gives the block a scope. */
bool vc4_run_block(struct assembler *as, struct block block, struct token name);
bool vc4_run_scoped(struct assembler *as, struct block block, struct token name);
/* Reads the arguments, and runs it. A macro has no result. */
bool vc4_call_routine(struct assembler *as, struct token name, struct routine routine,
                      struct value *result);
