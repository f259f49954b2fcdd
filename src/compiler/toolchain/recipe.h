/* All that it takes to build an OpenCL program again, elsewhere and for another machine or tool. It
 * is a part of a captured launch, so its format is a promise. In the terms of capture/format.h, it
 * is its kind, a text of build options, and then by kind:
 *
 *   0, source   three texts: its name or none, its content, and its folder or none. Then two texts
 *               for each header: its path and its content
 *   1, SPIR-V   a blob
 *   2, bitcode  a program binary, as in binary.h */
#pragma once

#include "compiler/toolchain/overlay.h"

/* As toolchain_compile, for a source without embedded headers. Also appends its recipe. */
enum build_status recipe_record(const struct toolchain *toolchain, struct compilation compilation,
                                struct bytes *bitcode, struct bytes *log, struct bytes *recipe);

/* For a program that was linked or loaded, whose options are not known. */
void recipe_record_binary(const struct linkable *content, struct bytes *recipe);

/* It points into what it was read from. */
struct recipe {
    struct linkable content; /* has bitcode only if it cannot be compiled again */
    struct bytes options;
    const char *folder; /* as in a compilation */
    struct overlay overlay;
};

/* False if it is damaged, or memory runs out. Free it either way. */
bool recipe_read(struct recipe *recipe, struct reader in);
void recipe_free(struct recipe *recipe);

/* Takes another source from a file, and more options. Either may be NULL. */
bool recipe_edit(struct recipe *recipe, const char *path, const char *options, struct diag *diag);

/* For one without bitcode. It lacks the machine. */
struct compilation recipe_compilation(const struct recipe *recipe);
