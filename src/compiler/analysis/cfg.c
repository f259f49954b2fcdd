#include "compiler/analysis/cfg.h"

struct node {
    LLVMBasicBlockRef block;
    struct node *successor[2];
    unsigned successor_count, visited_successors;
    bool on_path;

    ARRAY(struct node *) predecessors; /* by forward edges */
    struct node *latch;                /* set in a loop's header */
    struct node *header;               /* of the innermost loop around it, not counting its own */

    uint32_t placed_predecessors;
    struct node *next_ready;
    struct node *ready; /* in a header: the loop's blocks and inner headers that can come next */
    struct loop *loop;  /* in a header */
};

struct graph {
    struct node *nodes;
    uint32_t count;
    struct map index;
    ARRAY(struct node *) postorder;
};

static struct node *node_of(struct graph *graph, LLVMBasicBlockRef block)
{
    uint32_t index = map_get(&graph->index, key_of(block));
    if (!index) {
        index = ++graph->count;
        map_set(&graph->index, key_of(block), index);
        graph->nodes[index - 1].block = block;
    }
    return &graph->nodes[index - 1];
}

static void enter(struct graph *graph, struct node *node)
{
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(node->block);
    node->successor_count = LLVMGetNumSuccessors(terminator);
    if (node->successor_count && !LLVMIsABranchInst(terminator))
        reject(terminator, "jumps to a computed address are not supported");
    for (unsigned i = 0; i < node->successor_count; i++)
        node->successor[i] = node_of(graph, LLVMGetSuccessor(terminator, i));
    if (node->successor_count == 2 && node->successor[0] == node->successor[1])
        node->successor_count = 1;
    node->on_path = true;
}

/* Depth first. An edge to a block on the current path closes a loop. */
static void explore(struct graph *graph, struct node *entry)
{
    ARRAY(struct node *) path = {0};
    enter(graph, entry);
    PUSH(path, entry);
    while (path.count) {
        struct node *node = path.at[path.count - 1];
        if (node->visited_successors == node->successor_count) {
            node->on_path = false;
            PUSH(graph->postorder, node);
            path.count--;
            continue;
        }
        struct node *next = node->successor[node->visited_successors++];
        if (next->on_path) {
            if (next->latch)
                internal_error("a loop has two latches");
            next->latch = node;
            continue;
        }
        PUSH(next->predecessors, node);
        if (next->predecessors.count == 1) {
            enter(graph, next);
            PUSH(path, next);
        }
    }
    ARRAY_FREE(path);
}

/* Walks back from the latch. Inner loops are already found, and are passed over whole. */
static void find_loop(struct node *header)
{
    ARRAY(struct node *) work = {0};
    PUSH(work, header->latch);
    while (work.count) {
        struct node *node = work.at[--work.count];
        while (node != header && node->header)
            node = node->header;
        if (node == header)
            continue;
        if (!node->predecessors.count)
            internal_error("a loop has two entries");
        node->header = header;
        EACH (predecessor, node->predecessors)
            PUSH(work, *predecessor);
    }
    ARRAY_FREE(work);
}

/* `outside` stands in for the header of the blocks that are in no loop. */
static void make_ready(struct node *node, struct node *outside)
{
    struct node *header = node->header ? node->header : outside;
    node->next_ready = header->ready;
    header->ready = node;
}

static void place(struct cfg *cfg, struct node *node, const struct node *header,
                  struct node *outside)
{
    PUSH(cfg->blocks, (struct cfg_block){.block = node->block, .loop = header->loop});
    map_set(&cfg->index, key_of(node->block), cfg->blocks.count);
    for (unsigned i = node->successor_count; i-- > 0;) {
        struct node *next = node->successor[i];
        if (next->latch != node && ++next->placed_predecessors == next->predecessors.count)
            make_ready(next, outside);
    }
}

/* A topological sort that finishes a loop before it leaves it. Taking the block that became ready
 * last keeps each arm of a branch together. */
static void place_all(struct cfg *cfg, struct node *entry)
{
    struct node outside = {.ready = entry}, *header = &outside;
    while (header != &outside || outside.ready) {
        struct node *node = header->ready;
        if (!node) {
            header->loop->last = cfg->blocks.count - 1;
            header = header->header ? header->header : &outside;
            continue;
        }
        header->ready = node->next_ready;
        if (node->latch) {
            node->loop = NEW(struct loop, 1);
            *node->loop = (struct loop){.first = cfg->blocks.count, .parent = header->loop};
            header = node;
        }
        place(cfg, node, header, &outside);
    }
}

struct cfg cfg_build(LLVMValueRef function)
{
    struct graph graph = {.nodes = NEW(struct node, LLVMCountBasicBlocks(function))};
    struct node *entry = node_of(&graph, LLVMGetEntryBasicBlock(function));
    explore(&graph, entry);
    EACH (node, graph.postorder)
        if ((*node)->latch)
            find_loop(*node);

    struct cfg cfg = {function};
    place_all(&cfg, entry);
    if (cfg.blocks.count != graph.count)
        internal_error("the blocks of %s have no order", name_of(function));
    EACH (block, cfg.blocks) {
        const struct node *node = node_of(&graph, block->block);
        block->successor_count = node->successor_count;
        for (unsigned i = 0; i < node->successor_count; i++)
            block->successor[i] = cfg_index(&cfg, node->successor[i]->block);
    }
    return cfg;
}

uint32_t cfg_index(const struct cfg *cfg, LLVMBasicBlockRef block)
{
    uint32_t index = map_get(&cfg->index, key_of(block));
    return index ? index - 1 : NO_BLOCK;
}

const struct loop *cfg_loop_left(const struct cfg *cfg, uint32_t from, uint32_t to)
{
    const struct loop *left = NULL;
    for (const struct loop *loop = cfg->blocks.at[from].loop; loop && !loop_contains(loop, to);
         loop = loop->parent)
        left = loop;
    return left;
}
