/* Each successor of the branch starts a label, and labels flow forward through the blocks. A block
 * that two labels reach has two disjoint paths from the branch: it is a join, and starts a label of
 * its own. The walk ends where only one labelled block is left, since all lanes pass through it. */
#include "compiler/analysis/joins.h"

struct walk {
    struct joins *joins;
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
        if (!joins->meetings[block].is_join)
            PUSH(joins->changed, block);
        joins->meetings[block].is_join = true;
    }
}

/* Some lanes go round again while others have left, so any of them may take any exit later. That
 * is as if the loop were one divergent branch to all its exits. */
static void part_at_exits(struct walk *walk, const struct loop *loop)
{
    struct joins *joins = walk->joins;
    bool is_news = !joins->meetings[loop->first].has_divergent_exit;
    joins->meetings[loop->first].has_divergent_exit = true;
    for (uint32_t index = loop->first; index <= loop->last; index++) {
        const struct cfg_block *block = &joins->cfg->blocks.at[index];
        for (unsigned i = 0; i < block->successor_count; i++) {
            uint32_t exit = block->successor[i];
            if (exit <= loop->last)
                continue;
            reach(walk, exit, exit);
            joins->labels[exit] = exit;
            joins->meetings[exit].is_join = true;
            if (is_news)
                PUSH(joins->changed, exit);
        }
    }
}

/* With label 0, each successor starts its own. */
static void leave(struct walk *walk, uint32_t branch, uint32_t index, uint32_t label)
{
    const struct cfg_block *block = &walk->joins->cfg->blocks.at[index];
    for (unsigned i = 0; i < block->successor_count; i++) {
        uint32_t next = block->successor[i];
        if (next > index)
            reach(walk, next, label ? label : next);
        else if (next <= branch)
            part_at_exits(walk, block->loop);
    }
}

void joins_add_branch(struct joins *joins, uint32_t block)
{
    struct walk walk = {.joins = joins};
    leave(&walk, block, block, 0);
    for (uint32_t index = block + 1; walk.open; index++) {
        uint32_t label = joins->labels[index];
        if (!label)
            continue;
        joins->labels[index] = 0;
        if (--walk.open)
            leave(&walk, block, index, label);
    }
}
