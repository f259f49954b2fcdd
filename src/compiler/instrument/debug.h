/* What the instrumentation adds for the debugger, as module/source_map.h describes it. */
#pragma once

#include "compiler/instrument/state.h"
#include "module/source_map.h"

#include <jansson.h>

/* Of the calls that debug_marks.c adds. The first takes whether it starts its function. The others
 * take the number of a source variable, and its new value or its address. */
#define DEBUG_PREFIX "heddle.debug."
#define STATEMENT_PREFIX DEBUG_PREFIX "statement."
#define VALUE_PREFIX DEBUG_PREFIX "value."
#define ADDRESS_PREFIX DEBUG_PREFIX "address."

/* Of a piece of debug information, as inlined at a place, which may be NULL. */
struct inlined {
    LLVMMetadataRef node, at;
};

typedef TABLE(struct numbered {
    struct inlined key;
    uint32_t number;
}) numbering;

struct source_map {
    json_t *types, *scopes, *variables, *statements;
    numbering known; /* the rows of types and scopes */
};

/* source_map.c */
struct source_map source_map_start(void);
/* These take the place of a call of one of the marks. The first gives the statement's number. */
uint32_t source_map_add_statement(struct source_map *map, LLVMMetadataRef place, bool is_first);
void source_map_add_variable(struct source_map *map, struct source_variable variable,
                             LLVMMetadataRef place, uint32_t offset, uint32_t size);
const char *source_map_text(const struct source_map *map);

struct mirror {
    const struct source_variables *variables;
    struct source_map map;
    LLVMValueRef block; /* stands in for it, until its size is known */
    uint32_t size;
    numbering offsets; /* of variables */
};
