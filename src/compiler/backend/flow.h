/* Reshapes control flow so that lanes part and meet in the nested way that Vortex needs, and run
 * each block together. No block is copied, and uniform control flow is left alone.
 *
 * A lane notes the block that it is bound for. Each side of a divergent branch keeps the blocks
 * that only it reaches, and all ways out of the two lead through one JOIN. Where lanes that are
 * bound for different blocks come to the first of them, a GATE lets in those that are bound for it.
 * It is a divergent branch in its turn. A loop that lanes leave at different times gets one way
 * out, its TAIL.
 *
 * After Bahmann et al., "Perfect Reconstructability of Control Flow from Demand Dependence Graphs",
 * TACO 2015. */
#pragma once

#include "compiler/analysis/divergence.h"

enum flow_kind { FLOW_BLOCK, FLOW_GATE, FLOW_JOIN, FLOW_TAIL };

struct flow_edge {
    /* Where its lanes may be bound. In the end that is one node, or none if no lane comes. */
    ARRAY(struct flow_node *) targets;
    bool goes_back;
};

struct flow_node {
    enum flow_kind kind;
    /* Its own place in the cfg; that of the block behind a gate, or of the header of a tail. */
    uint32_t block;
    unsigned edge_count;
    struct flow_edge edge[2]; /* of two, the first is for true: into the gate, or round the loop */

    struct flow_node *join; /* if it parts lanes */
    bool is_innermost;      /* and then: nothing can part them further before the join */

    ARRAY(struct flow_edge *) incoming; /* without back edges */
    const struct flow_edge *side;       /* that last came to it, `arrivals` times */
    uint32_t arrivals;
    bool is_divergent, is_inside;
    LLVMBasicBlockRef code; /* for the caller */
};

/* The nodes of the cfg's blocks come first, in its order. */
typedef ARRAY(struct flow_node *) flow_graph;

/* The function must have at most one return. */
flow_graph flow_build(const struct cfg *cfg, const struct divergence *divergence);
