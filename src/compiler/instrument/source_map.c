/* From LLVM's debug information to the rows of module/source_map.h. */
#include "compiler/instrument/debug.h"

#include <dwarf.h>
#include <llvm-c/DebugInfo.h>

struct source_map source_map_start(void)
{
    return (struct source_map){json_array(), json_array(), json_array(), json_array()};
}

/* Names and paths need not be UTF-8, as JSON's strings must. */
static json_t *text_of(const char *text)
{
    json_t *string = json_string(text);
    return string ? string : json_string("?");
}

static int add_row(json_t *rows, json_t *row)
{
    if (json_array_append_new(rows, row))
        out_of_memory();
    return (int)json_array_size(rows) - 1;
}

static int remember(struct source_map *map, struct inlined key, int number)
{
    if (!TABLE_ADD(map->known, (struct numbered){key, (uint32_t)number}))
        out_of_memory();
    return number;
}

static const char *name_of_type(LLVMMetadataRef type)
{
    return metadata_text(type, DI_NAME);
}

/* The C API does not tell a type's encoding. */
static enum type_kind kind_by_name(const char *name)
{
    return strstr(name, "float") || strstr(name, "double") || strstr(name, "half") ? TYPE_REAL
           : strcasestr(name, "bool")                                              ? TYPE_BOOL
           : strstr(name, "unsigned")                                              ? TYPE_UNSIGNED
                                                                                   : TYPE_SIGNED;
}

static int add_type(struct source_map *map, enum type_kind kind, const char *name, uint64_t bytes,
                    int element, uint64_t count)
{
    return add_row(map->types, json_pack("[ioIiI[]]", kind, text_of(name), (json_int_t)bytes,
                                         element, (json_int_t)count));
}

static json_t *field_of(const struct source_map *map, int type, size_t index)
{
    return json_array_get(json_array_get(map->types, (size_t)type), index);
}

static int type_number(struct source_map *map, LLVMMetadataRef type);

/* LLVM has one node for all axes. */
static int add_array(struct source_map *map, LLVMMetadataRef type)
{
    enum { BYTES_FIELD = 2 };
    int element = type_number(map, metadata_operand(type, DI_BASE_TYPE));
    LLVMMetadataRef axes = metadata_operand(type, DI_ELEMENTS);
    bool is_vector = LLVMDITypeGetFlags(type) & LLVMDIFlagVector;
    for (unsigned axis = metadata_count(axes); axis-- > 0;) {
        uint64_t count = metadata_number(metadata_operand(axes, axis), DI_COUNT);
        uint64_t bytes =
            axis ? count * (uint64_t)json_integer_value(field_of(map, element, BYTES_FIELD))
                 : LLVMDITypeGetSizeInBits(type) / 8;
        element = add_type(map, is_vector ? TYPE_VECTOR : TYPE_ARRAY, "", bytes, element, count);
    }
    return element;
}

/* It is known before its members are, since they may point to it. */
static int add_struct(struct source_map *map, LLVMMetadataRef type)
{
    enum { MEMBERS_FIELD = 5 };
    int number = remember(
        map, (struct inlined){type},
        add_type(map, TYPE_STRUCT, name_of_type(type), LLVMDITypeGetSizeInBits(type) / 8, -1, 0));
    LLVMMetadataRef members = metadata_operand(type, DI_ELEMENTS);
    for (unsigned i = 0; i < metadata_count(members); i++) {
        LLVMMetadataRef member = metadata_operand(members, i);
        if (LLVMGetDINodeTag(member) != DW_TAG_member)
            continue;
        int own = type_number(map, metadata_operand(member, DI_BASE_TYPE));
        bool is_bit_field = LLVMDITypeGetFlags(member) & LLVMDIFlagBitField;
        add_row(field_of(map, number, MEMBERS_FIELD),
                json_pack("[oiII]", text_of(name_of_type(member)), own,
                          (json_int_t)LLVMDITypeGetOffsetInBits(member),
                          (json_int_t)(is_bit_field ? LLVMDITypeGetSizeInBits(member) : 0)));
    }
    return number;
}

static int add_plain_type(struct source_map *map, LLVMMetadataRef type)
{
    uint64_t bytes = LLVMDITypeGetSizeInBits(type) / 8;
    switch (LLVMGetDINodeTag(type)) {
    case DW_TAG_base_type:
        return add_type(map, kind_by_name(name_of_type(type)), name_of_type(type), bytes, -1, 0);
    case DW_TAG_enumeration_type:
        return add_type(map, TYPE_SIGNED, name_of_type(type), bytes, -1, 0);
    case DW_TAG_pointer_type:
        return add_type(map, TYPE_POINTER, "", bytes,
                        type_number(map, metadata_operand(type, DI_BASE_TYPE)), 0);
    case DW_TAG_array_type: return add_array(map, type);
    default: return type_number(map, metadata_operand(type, DI_BASE_TYPE));
    }
}

/* A typedef or a qualifier is the type behind it. */
static int type_number(struct source_map *map, LLVMMetadataRef type)
{
    struct inlined key = {type};
    if (!type || TABLE_FIND(map->known, &key))
        return type ? (int)TABLE_FIND(map->known, &key)->number : -1;
    unsigned tag = LLVMGetDINodeTag(type);
    if (tag == DW_TAG_structure_type || tag == DW_TAG_union_type || tag == DW_TAG_class_type)
        return add_struct(map, type);
    int number = add_plain_type(map, type);
    return TABLE_FIND(map->known, &key) ? number : remember(map, key, number);
}

static json_t *file_of(LLVMMetadataRef place)
{
    return text_of(metadata_text(LLVMDIScopeGetFile(LLVMDILocationGetScope(place)), DI_FILE_NAME));
}

static int scope_number(struct source_map *map, struct inlined scope);

static int scope_at(struct source_map *map, LLVMMetadataRef place)
{
    return scope_number(
        map, (struct inlined){LLVMDILocationGetScope(place), LLVMDILocationGetInlinedAt(place)});
}

static json_t *describe_scope(struct source_map *map, struct inlined scope)
{
    if (LLVMGetMetadataKind(scope.node) != LLVMDISubprogramMetadataKind)
        return json_pack(
            "[i]",
            scope_number(map, (struct inlined){metadata_operand(scope.node, DI_SCOPE), scope.at}));
    json_t *name = text_of(metadata_text(scope.node, DI_NAME));
    return scope.at ? json_pack("[ioioi]", -1, name, scope_at(map, scope.at), file_of(scope.at),
                                LLVMDILocationGetLine(scope.at))
                    : json_pack("[ioi]", -1, name, -1);
}

static int scope_number(struct source_map *map, struct inlined scope)
{
    const struct numbered *known = TABLE_FIND(map->known, &scope);
    return known ? (int)known->number
                 : remember(map, scope, add_row(map->scopes, describe_scope(map, scope)));
}

uint32_t source_map_add_statement(struct source_map *map, LLVMMetadataRef place, bool is_first)
{
    return (uint32_t)add_row(map->statements,
                             json_pack("[ioii]", scope_at(map, place), file_of(place),
                                       LLVMDILocationGetLine(place), is_first));
}

void source_map_add_variable(struct source_map *map, struct source_variable variable,
                             LLVMMetadataRef place, uint32_t offset, uint32_t size)
{
    bool is_wide = variable.flags & IS_PROGRAM_WIDE;
    add_row(map->variables,
            json_pack("[oiiiiii]", text_of(metadata_text(variable.node, DI_VARIABLE_NAME)),
                      scope_at(map, place), is_wide ? 0 : LLVMDIVariableGetLine(variable.node),
                      type_number(map, metadata_operand(variable.node, DI_VARIABLE_TYPE)), offset,
                      size, variable.flags));
}

const char *source_map_text(const struct source_map *map)
{
    const char *text =
        json_dumps(json_pack("[oooo]", map->types, map->scopes, map->variables, map->statements),
                   JSON_COMPACT);
    if (!text)
        out_of_memory();
    return text;
}
