/* What a part of an instruction means, once its text has been read. */
#pragma once

#include "target/vc4/syntax/assembler.h"

enum { LONGEST_LIST = 4 };

struct extensions {
    bool sets_flags, has_condition, has_branch_condition;
    uint8_t condition;
    struct packing pack, unpack;
};

struct argument {
    struct value value;
    struct extensions extensions;
    const char *place;
};

struct statement {
    struct token mnemonic;
    struct extensions extensions;
    struct argument arguments[LONGEST_LIST];
    size_t count;
};

/* Each finishes a part that has what the mnemonic alone says. It takes the extensions that it has
 * used out of the statement, and the last function refuses any that are left. */
bool vc4_make_operation(struct assembler *as, struct statement *s, struct part *part);
bool vc4_make_move(struct assembler *as, struct statement *s, struct part *part);
bool vc4_make_load(struct assembler *as, struct statement *s, struct part *part);
bool vc4_make_read(struct assembler *as, struct statement *s, struct part *part);
bool vc4_make_branch(struct assembler *as, struct statement *s, struct part *part);
bool vc4_make_signal(struct assembler *as, struct statement *s, struct part *part);
bool vc4_check_plain(struct assembler *as, struct extensions rest);
