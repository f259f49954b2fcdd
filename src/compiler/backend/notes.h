/* Writes the notes of module/vortex_notes.h, as assembly. They change no instruction. */
#pragma once

#include "base/bytes.h"
#include "compiler/ir/ir.h"
#include "module/vortex_notes.h"

struct notes {
    LLVMModuleRef llvm;
    struct bytes text;
    const char *dumps;            /* what frames.c has yet to read */
    ARRAY(const char *) relative; /* the operand of each auipc, by the number of its label */
    unsigned labels;
    int listed_kind; /* in one of LLVM's lists of marked instructions, their kind; otherwise -1 */
};

/* Before code generation: has LLVM list the atomic and volatile accesses, and gives each access a
 * line. */
struct notes notes_start(LLVMModuleRef llvm);

/* Before the first line. The assembly must stay. */
void notes_survey(struct notes *notes, const char *assembly);

/* Takes a line of LLVM's assembly, and may append a label for it to `code`. True if the line was
 * only meant for the notes. */
bool notes_take_line(struct notes *notes, const char *line, bool is_inline, struct bytes *code);

/* `pc` and `size` are expressions, which stand for those words unless they are NULL. */
void notes_add(struct notes *notes, struct note_words words, const char *pc, const char *size,
               const char *name);

/* frames.c. Code generation goes between the first two; the second is only for after a true. The
 * third takes functions in the order of the code. */
bool frames_listen(LLVMModuleRef llvm);
const char *frames_collect(void);
void frames_describe(struct notes *notes, const char *function);
