/* The state of spirv_prepare. Its input has not been validated. */
#pragma once

#include "compiler/spirv/spirv.h"
#include "compiler/toolchain/spirv.h"

/* The words of an OpExtInst. */
enum { EXT_RESULT = 2, EXT_SET, EXT_NUMBER, EXT_OPERANDS };

struct source_position {
    uint32_t file, line, column; /* the first is the id of a string */
};

/* The parts of the result, in their order. Those in between are what we add. */
enum section {
    NEW_CAPABILITIES,
    HEAD,
    NEW_NAMES,
    GLOBALS,
    NEW_GLOBALS,
    FUNCTIONS,
    NEW_FUNCTIONS,
    SECTION_COUNT
};

struct rewriter {
    struct spirv_inst *by_id;
    bool *is_hidden; /* by id: a work-item variable that ids.c will see to */
    uint32_t known_ids, bound;
    struct bytes sections[SECTION_COUNT];
    enum section section;
    unsigned pointer_bits;
    bool lists_variables;                   /* an entry point must list all that it uses */
    ARRAY(struct spirv_inst) uninitialized; /* variables that are still to get their first values */
    ARRAY(uint32_t) variables;              /* outside functions */
    uint32_t void_type, word_type, long_type, marker_type;
    struct map markers, constants; /* by file, and by value */

    struct source_position position, marked;
    uint32_t inlined_at;
    bool may_mark; /* in a block, and not between a merge and its branch */
};

/* Zeroed if there is none. */
static inline struct spirv_inst definition(const struct rewriter *r, uint32_t id)
{
    return id < r->known_ids ? r->by_id[id] : (struct spirv_inst){0};
}

void emit_words(struct rewriter *r, enum section section, SpvOp op, const uint32_t *words,
                size_t count);

#define EMIT(r, section, op, ...) \
    emit_words(r, section, op, (uint32_t[]){__VA_ARGS__}, COUNT_OF(((uint32_t[]){__VA_ARGS__})))

/* These give ids, and add what the module lacks. Integers have 32 or 64 bits, constants 32. */
uint32_t integer_type_id(struct rewriter *r, unsigned bits);
uint32_t constant_id(struct rewriter *r, uint32_t value);

/* lines.c. The first takes note of the position that an instruction sets. The second emits a call
 * that marks it, if one is due before such an instruction. */
void follow_position(struct rewriter *r, struct spirv_inst inst);
void mark_position(struct rewriter *r, SpvOp op);
/* Of the id of a set of extended instructions. */
bool is_debug_set(const struct rewriter *r, uint32_t id);

/* blocks.c. Puts the blocks of the rewritten module after those that dominate them. */
void order_blocks(const struct rewriter *r, struct bytes *module);

/* downgrade.c. Emits an instruction in words that the oldest translator knows. */
void emit_downgraded(struct rewriter *r, struct spirv_inst inst);
