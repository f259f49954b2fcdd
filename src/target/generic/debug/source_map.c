#include "target/generic/debug/source_map.h"

#include "target/generic/generic.h"

enum { TYPES, SCOPES, VARIABLES, STATEMENTS };

static uint32_t number_in(const json_t *row, size_t index)
{
    return (uint32_t)json_integer_value(json_array_get(row, index));
}

static const char *text_in(const json_t *row, size_t index)
{
    const char *text = json_string_value(json_array_get(row, index));
    return text ? text : "";
}

static const struct source_type *type_in(const struct source_map *map, const json_t *row,
                                         size_t index)
{
    uint32_t number = number_in(row, index);
    return number < map->types.count ? &map->types.at[number] : scalar_type(TYPE_VOID, 0);
}

/* One of those that have been read. */
static int scope_in(const struct source_map *map, const json_t *row, size_t index)
{
    return number_in(row, index) < map->scopes.count ? (int)number_in(row, index) : NO_SCOPE;
}

static struct location location_in(const json_t *row, size_t index)
{
    return (struct location){text_in(row, index), number_in(row, index + 1)};
}

static bool read_types(struct source_map *map, const json_t *rows)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (!ARRAY_PUSH(map->types, (struct source_type){0}))
            return false;
    EACH (type, map->types) {
        const json_t *row = json_array_get(rows, (size_t)(type - map->types.at));
        *type = (struct source_type){MIN(number_in(row, 0), (uint32_t)TYPE_STRUCT), text_in(row, 1),
                                     number_in(row, 2), type_in(map, row, 3), number_in(row, 4)};
        EACH_ITEM (member, json_array_get(row, 5))
            if (!ARRAY_PUSH(type->members,
                            (struct member){text_in(member, 0), type_in(map, member, 1),
                                            number_in(member, 2), number_in(member, 3)}))
                return false;
    }
    return true;
}

static bool read_scope(struct source_map *map, const json_t *row)
{
    struct scope scope = {scope_in(map, row, 0), NO_SCOPE};
    if (scope.parent == NO_SCOPE)
        scope =
            (struct scope){NO_SCOPE, scope_in(map, row, 2), text_in(row, 1), location_in(row, 3)};
    return ARRAY_PUSH(map->scopes, scope);
}

static bool read_variable(struct source_map *map, const json_t *row)
{
    struct mirrored_variable variable = {
        text_in(row, 0),   scope_in(map, row, 1), number_in(row, 2), type_in(map, row, 3),
        number_in(row, 4), number_in(row, 5),     number_in(row, 6)};
    return ARRAY_PUSH(map->variables, variable);
}

static bool read_statement(struct source_map *map, const json_t *row)
{
    struct statement statement = {map->statements.count, location_in(row, 1)};
    return ARRAY_PUSH(map->statements, statement) &&
           ARRAY_PUSH(map->homes,
                      (struct statement_scope){scope_in(map, row, 0), number_in(row, 3)});
}

struct source_map *source_map_read(const char *text, size_t size)
{
    struct source_map *map = calloc(1, sizeof *map);
    if (!map)
        return NULL;
    map->rows = size ? json_loadb(text, strnlen(text, size), 0, NULL) : NULL;
    bool is_read = read_types(map, json_array_get(map->rows, TYPES));
    EACH_ITEM (row, json_array_get(map->rows, SCOPES))
        is_read = is_read && read_scope(map, row);
    EACH_ITEM (row, json_array_get(map->rows, VARIABLES))
        is_read = is_read && read_variable(map, row);
    EACH_ITEM (row, json_array_get(map->rows, STATEMENTS))
        is_read = is_read && read_statement(map, row);
    if (is_read)
        return map;
    source_map_close(map);
    return NULL;
}

void source_map_close(struct source_map *map)
{
    if (!map)
        return;
    EACH (type, map->types)
        ARRAY_FREE(type->members);
    ARRAY_FREE(map->types);
    ARRAY_FREE(map->scopes);
    ARRAY_FREE(map->variables);
    ARRAY_FREE(map->statements);
    ARRAY_FREE(map->homes);
    json_decref(map->rows);
    free(map);
}
