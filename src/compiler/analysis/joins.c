/* Each successor of the branch starts a label, and labels flow forward through the blocks. A block
 * that two labels reach has two disjoint paths from the branch: it is a join, and starts a label of
 * its own. The walk ends where only one labelled block is left, since all lanes pass through it. */
#include "compiler/analysis/joins.h"

struct walk {
    struct joins *joins;
    uint32_t branch;
    uint32_t open; /* labelled blocks not yet visited */
};

struct joins joins_start(const struct cfg *cfg)
{
    return (struct joins){
        .cfg = cfg,
        .meetings = NEW(struct meeting, cfg->blocks.count),
        .labels = NEW(uint32_t, cfg->blocks.count),
    };
}

/* A label is the block that started it. The entry starts none, so 0 means unlabelled. */
static void reach(struct walk *walk, uint32_t block, uint32_t label)
{
    struct joins *joins = walk->joins;
    if (!joins->labels[block]) {
        joins->labels[block] = label;
        walk->open++;
    } else if (joins->labels[block] != label) {
        joins->labels[block] = block;
        if (joins->meetings[block].is_join)
            return;
        joins->meetings[block].is_join = true;
        joins->meetings[block].parted_by = walk->branch;
        PUSH(joins->changed, block);
    }
}

static void stagger(struct walk *walk, uint32_t exit, const struct loop *loop)
{
    struct joins *joins = walk->joins;
    const struct loop *known = joins->meetings[exit].staggering_loop;
    if (known && loop_contains(known, loop->first))
        return;
    if (!known)
        joins->meetings[exit].staggered_by = walk->branch;
    joins->meetings[exit].staggering_loop = loop;
    PUSH(joins->changed, exit);
}

/* The lanes with this label go round again while others have left. They may take any exit later,
 * and so meet the lanes that wait there. */
static void go_round(struct walk *walk, const struct loop *loop, uint32_t label)
{
    struct joins *joins = walk->joins;
    for (uint32_t index = loop->first; index <= loop->last; index++, joins->steps++) {
        const struct cfg_block *block = &joins->cfg->blocks.at[index];
        for (unsigned i = 0; i < block->successor_count; i++) {
            uint32_t exit = block->successor[i];
            if (exit <= loop->last)
                continue;
            if (joins->labels[exit] && joins->labels[exit] != label)
                stagger(walk, exit, loop);
            reach(walk, exit, label);
        }
    }
}

/* With label 0, each successor starts its own. A back edge comes last, so that it finds the exits
 * labelled. */
static void leave(struct walk *walk, uint32_t index, uint32_t label)
{
    const struct cfg_block *block = &walk->joins->cfg->blocks.at[index];
    for (unsigned i = 0; i < block->successor_count; i++)
        if (block->successor[i] > index)
            reach(walk, block->successor[i], label ? label : block->successor[i]);
    for (unsigned i = 0; i < block->successor_count; i++)
        if (block->successor[i] <= walk->branch)
            go_round(walk, block->loop, label ? label : block->successor[i]);
}

void joins_add_branch(struct joins *joins, uint32_t block)
{
    struct walk walk = {joins, block};
    leave(&walk, block, 0);
    for (uint32_t index = block + 1; walk.open; index++, joins->steps++) {
        uint32_t label = joins->labels[index];
        if (!label)
            continue;
        joins->labels[index] = 0;
        if (--walk.open)
            leave(&walk, index, label);
    }
}
