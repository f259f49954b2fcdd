/* Functions and source lines by address, from an ELF executable's symbols and DWARF. */
#pragma once

#include "module/vortex_notes.h"
#include "target/vortex/loader/executable.h"

struct symbol {
    char *name; /* of a C++ function, without its parameters */
    uint32_t address, size;
    bool is_code;
};

struct note {
    struct note_words words;
    const char *name;
};

/* A zeroed one knows nothing. */
struct symbols {
    struct bytes file;
    ARRAY(struct bytes) sections; /* those of DWARF, as libdw sees them */
    struct Elf *elf;
    struct Dwarf *dwarf;
    uint64_t upper_word;        /* of the addresses in that */
    ARRAY(struct symbol) table; /* in address order */
    ARRAY(struct note) notes;   /* if `heddle cc` has compiled it from C */
};

/* Takes a copy of what there is, which may be nothing. */
void symbols_open(struct symbols *symbols, const struct exe_file *exe);
/* The same, but for a raw executable at `path` it looks for an ELF file of the same code beside it.
 */
void symbols_open_beside(struct symbols *symbols, const struct exe_file *exe, const char *path);
void symbols_close(struct symbols *symbols);

/* The function, or else the label, that holds the address. NULL if there is none. */
const struct symbol *symbols_at(const struct symbols *symbols, uint32_t address);

struct source_place {
    const char *function, *file; /* NULL if unknown */
    uint32_t line, column;
    uint8_t builtin; /* of module/maths.h, if the code is inside one */
};

/* Code that was inlined from a `vx_` header counts as its caller's. */
struct source_place symbols_locate(const struct symbols *symbols, uint32_t address);

/* The same, but code that has lost its line or column in the optimizer goes with the code before
 * it, as in GDB. */
struct source_place symbols_locate_near(const struct symbols *symbols, uint32_t address);

/* A variable in a function's frame. */
struct frame_variable {
    const char *name; /* may be NULL */
    uint32_t base; /* the register that its offset is from, or 0 for sp at the function's entry */
    uint32_t offset, size;
};

typedef ARRAY(struct frame_variable) frame_variables;

/* frames.c: appends those that DWARF has in scope at an address, as far as memory allows. */
void symbols_list_frame(const struct symbols *symbols, uint32_t address, frame_variables *list);
