/* One run of clang, or its result from the cache. */
#pragma once

#include "compiler/toolchain/strlist.h"
#include "compiler/toolchain/toolchain.h"

struct clang_job {
    const struct toolchain *toolchain;
    const char *name;                  /* of the source */
    struct strlist arguments, folders; /* the second are those that includes are looked for in */
    struct bytes input;
    /* Sees the result, and may add arguments. If it says so, clang runs once more. May be NULL. */
    bool (*work_around)(struct clang_job *job);

    struct bytes bitcode, messages;
    struct bytes *included; /* if given, gets the headers' paths from a run that is not cached */
    bool is_volatile;       /* it may not give the same result again */
};

/* `option` is such as "-I". */
void clang_add_folder(struct clang_job *job, const char *option, const char *folder);

#define ADD_ARGUMENTS(job, list)                \
    for (size_t i = 0; i < COUNT_OF(list); i++) \
    strlist_add(&(job)->arguments, (list)[i])

void clang_ask_for_bitcode(struct clang_job *job);

enum build_status clang_run(struct clang_job *job, bool is_cached);

/* Appends its messages to the log, and frees it. */
void clang_finish(struct clang_job *job, struct bytes *log);
