/* A whole program as vc4dis prints it, except where that would assemble to other words. */
#include "target/qpu/file.h"
#include "target/vc4/isa/point.h"
#include "target/vc4/syntax/print.h"

#include <inttypes.h>
#include <stdlib.h>

/* What vc4dis names a place after: the last branch that goes there, or that links to there. */
struct mark {
    bool is_marked, is_link;
    enum vc4_unit unit;      /* that writes the link */
    uint32_t branch, number; /* its address, and how many marks were made before */
};

struct lister {
    const struct bytes *code;
    struct mark *marks; /* for each instruction, and for the end */
    uint32_t mark_count;
    struct bytes text;
};

static union vc4_inst inst_at(const struct lister *l, uint32_t pc)
{
    return (union vc4_inst){qpu_word_at(l->code, pc)};
}

/* NULL if no label can stand there. */
static struct mark *mark_at(const struct lister *l, uint32_t address)
{
    bool is_inside = address <= l->code->size && address % VC4_INST_SIZE == 0;
    return is_inside ? &l->marks[address / VC4_INST_SIZE] : NULL;
}

static void add_mark(struct lister *l, uint32_t address, struct mark mark)
{
    mark.number = l->mark_count++;
    if (mark_at(l, address))
        *mark_at(l, address) = mark;
}

static bool names_target(union vc4_inst inst)
{
    return inst.sig == SIGNAL_branch && inst.immediate;
}

static void mark_branch(struct lister *l, uint32_t pc)
{
    union vc4_inst inst = inst_at(l, pc);
    for (enum vc4_unit unit = 0; inst.sig == SIGNAL_branch && unit < VC4_UNITS; unit++)
        if (vc4_alu(inst, unit).address != WRITE_NOTHING)
            add_mark(l, vc4_link_address(pc), (struct mark){true, true, unit, pc});
    if (names_target(inst))
        add_mark(l, vc4_branch_target(inst, pc), (struct mark){true, .branch = pc});
}

static void print_label(const struct lister *l, uint32_t address, struct bytes *out)
{
    struct mark mark = *mark_at(l, address);
    if (mark.is_link) {
        bytes_printf(out, "LL%u_", mark.number);
        vc4_print_destination(vc4_alu(inst_at(l, mark.branch), mark.unit), out);
    } else {
        bytes_printf(out, "L%x_%x", address, mark.branch);
    }
}

static bool comes_back(struct lister *l, union vc4_inst inst, struct vc4_style style)
{
    bytes_clear(&l->text);
    vc4_print(inst, style, &l->text);
    return vc4_assembles_to(bytes_text(&l->text), inst);
}

static void print_as_data(union vc4_inst inst, struct bytes *out)
{
    if (vc4_has_spelling(inst))
        bytes_printf(out, ".long 0x%016" PRIx64 "  # ", inst.word);
    vc4_describe(inst, out);
}

static void print_instruction(struct lister *l, uint32_t pc, struct bytes *out)
{
    union vc4_inst inst = inst_at(l, pc);
    struct vc4_style style = {0};
    style.is_literal = !comes_back(l, inst, style);
    if (style.is_literal && !comes_back(l, inst, style)) {
        print_as_data(inst, out);
        return;
    }
    if (names_target(inst) && mark_at(l, vc4_branch_target(inst, pc))) {
        bytes_clear(&l->text);
        print_label(l, vc4_branch_target(inst, pc), &l->text);
        style.target = bytes_text(&l->text);
    }
    vc4_print(inst, style, out);
}

void vc4_disassemble(const struct bytes *code, struct bytes *out)
{
    struct lister l = {code, calloc(code->size / VC4_INST_SIZE + 1, sizeof(struct mark))};
    for (uint32_t pc = 0; l.marks && pc < code->size; pc += VC4_INST_SIZE)
        mark_branch(&l, pc);
    for (uint32_t pc = 0; l.marks && pc <= code->size; pc += VC4_INST_SIZE) {
        if (mark_at(&l, pc)->is_marked) {
            bytes_append_text(out, ":");
            print_label(&l, pc, out);
            bytes_append_text(out, "\n");
        }
        if (pc < code->size) {
            bytes_append_text(out, "\t");
            print_instruction(&l, pc, out);
            bytes_append_text(out, "\n");
        }
    }
    out->failed |= !l.marks || l.text.failed;
    bytes_free(&l.text);
    free(l.marks);
}
