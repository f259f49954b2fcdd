#include "target/v3d/isa/identity.h"

#include "base/digest.h"
#include "base/table.h"
#include "target/v3d/isa/fields.h"

/* Blocks also end at multiples of this many bytes from the entry, so that those which share their
 * last instructions share only a few. */
enum { BLOCK_SPAN = 64 * QPU_INST_SIZE };

struct block {
    uint64_t key;
    struct qpu_point start;
};

/* What is hashed is each block's words, and then the numbers of the blocks that follow it. */
struct walk {
    const struct qpu_source *source;
    uint32_t entry, length;
    TABLE(struct block) blocks;
    struct bytes content;
    bool has_register_branch;
};

static void add_number(struct walk *walk, uint64_t number)
{
    bytes_append(&walk->content, &number, sizeof number);
}

static void add_successor(struct walk *walk, struct qpu_point at)
{
    uint64_t key =
        (uint64_t)at.pc << 32 | (uint32_t)(at.branch_in << 16 | at.switch_in << 8 | at.stage);
    const struct block *known = TABLE_FIND(walk->blocks, &key);
    add_number(walk, known ? (uint64_t)(known - walk->blocks.at) : walk->blocks.count);
    walk->content.failed |= !known && !TABLE_ADD(walk->blocks, (struct block){key, at});
}

/* False where there is none. An absolute target is left out, since its block stands for it. */
static bool add_inst(struct walk *walk, uint32_t pc, struct qpu_inst *inst)
{
    uint64_t word;
    if (!walk->source->fetch(walk->source->context, pc, &word))
        return false;
    *inst = qpu_decode_control(walk->source->version, word);
    if (inst->kind == QPU_BRANCH && inst->branch.target == TO_ABSOLUTE) {
        set_field(&word, F_offset_low, 0);
        set_field(&word, F_offset_high, 0);
    }
    add_number(walk, word);
    return inst->kind != QPU_INVALID;
}

static void add_block(struct walk *walk, struct qpu_point at)
{
    bool is_call = false;
    for (bool is_full = false; !qpu_point_is_due(&at) && (!is_full || at.branch_in);) {
        struct qpu_inst inst;
        if (at.stage == HAS_ENDED || !add_inst(walk, at.pc, &inst))
            return;
        if (at.pc >= walk->entry)
            walk->length = MAX(walk->length, (at.pc - walk->entry) / QPU_INST_SIZE + 1);
        is_call |= inst.branch.links;
        walk->has_register_branch |= inst.branch.target == TO_REGISTER;
        qpu_point_step(&at, &inst);
        is_full = (at.pc - walk->entry) % BLOCK_SPAN == 0;
    }
    if (at.branch_in != QPU_DUE) {
        add_successor(walk, at.switch_in == QPU_DUE ? qpu_past_switch(at) : at);
        return;
    }
    add_successor(walk, qpu_past_branch(at, true));
    if (at.decision != TAKEN_ALWAYS || is_call)
        add_successor(walk, qpu_past_branch(at, false));
}

bool qpu_identify(struct qpu_identity *identity, const struct qpu_source *source,
                  struct qpu_point entry)
{
    struct walk walk = {source, entry.pc};
    add_successor(&walk, entry);
    for (uint32_t i = 0; i < walk.blocks.count; i++)
        add_block(&walk, walk.blocks.at[i].start);
    struct qpu_inst inst;
    for (uint32_t pc = entry.pc; walk.has_register_branch && add_inst(&walk, pc, &inst);)
        pc += QPU_INST_SIZE;
    *identity =
        (struct qpu_identity){digest_of(walk.content.data, walk.content.size).low, walk.length};
    bool is_whole = !walk.content.failed;
    TABLE_FREE(walk.blocks);
    bytes_free(&walk.content);
    return is_whole;
}
