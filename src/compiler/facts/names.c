#include "compiler/facts/names.h"

/* LLVM keeps one copy of each file's name, so its address can be the key. */
uint64_t place_key(struct names *names, struct position position)
{
    if (!map_get(&names->files, key_of(position.file)))
        map_set(&names->files, key_of(position.file), (uint32_t)names->files.count + 1);
    uint64_t file = map_get(&names->files, key_of(position.file));
    return file << 48 | (uint64_t)(position.line & low_bits(28)) << 20 |
           (position.column & low_bits(16)) << 4;
}

static void set_name(struct names *names, struct map *map, uint64_t key, const char *text)
{
    PUSH(names->texts, text);
    map_set(map, key, names->texts.count);
}

static const char *get_name(const struct names *names, const struct map *map, uint64_t key)
{
    uint32_t index = map_get(map, key);
    return index ? names->texts.at[index - 1] : NULL;
}

/* The calls in a macro all have one position. */
static void note_call(struct names *names, LLVMValueRef call, const char *name)
{
    uint64_t key = place_key(names, position_of(call));
    const char *known = get_name(names, &names->builtins, key);
    if (!map_get(&names->builtins, key))
        set_name(names, &names->builtins, key, name);
    else if (known && !same_text(known, name))
        set_name(names, &names->builtins, key, NULL);
}

void note_builtins(struct names *names, LLVMModuleRef module)
{
    EACH_FUNCTION (function, module) {
        if (!LLVMIsDeclaration(function) || LLVMGetIntrinsicID(function))
            continue;
        const char *name = source_name_of(function);
        EACH_USE (use, function)
            if (LLVMIsACallInst(LLVMGetUser(use)) && position_of(LLVMGetUser(use)).line)
                note_call(names, LLVMGetUser(use), name);
    }
}

static LLVMValueRef node_operand(LLVMValueRef node, unsigned index)
{
    return index < operand_count(node) ? operand_of(node, index) : NULL;
}

/* A value that several variables hold goes by the first. */
static void note_variable(struct names *names, LLVMValueRef record)
{
    enum { NAME_OPERAND = 1 }; /* of a DILocalVariable */
    LLVMValueRef held = LLVMIsAValueAsMetadata(operand_of(record, 0));
    LLVMValueRef value = held ? LLVMIsAInstruction(operand_of(held, 0)) : NULL;
    LLVMValueRef name = node_operand(operand_of(record, 1), NAME_OPERAND);
    unsigned length = 0;
    const char *text = value && name ? LLVMGetMDString(name, &length) : NULL;
    if (length && !map_get(&names->variables, key_of(value)))
        set_name(names, &names->variables, key_of(value), copy_text(text, length));
}

/* The C API reaches debug records only in their old form, as calls. */
void note_variables(struct names *names, LLVMModuleRef module)
{
    LLVMSetIsNewDbgInfoFormat(module, false);
    EACH_FUNCTION (function, module)
        EACH_BLOCK (block, function)
            EACH_INSTRUCTION (inst, block)
                if (same_text(callee_name(inst), "llvm.dbg.value"))
                    note_variable(names, inst);
    LLVMSetIsNewDbgInfoFormat(module, true);
}

const char *builtin_at(struct names *names, struct position position)
{
    return get_name(names, &names->builtins, place_key(names, position));
}

const char *variable_of(const struct names *names, LLVMValueRef value)
{
    return get_name(names, &names->variables, key_of(value));
}

json_t *json_from_position(struct position position)
{
    char *file = copy_text(position.line ? position.file : "", position.file_length);
    json_t *json = json_pack("{so sI sI}", "file", json_from_text(file), "line",
                             (json_int_t)position.line, "column", (json_int_t)position.column);
    free(file);
    return json;
}

void json_set_text(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new(object, key, json_from_text(text));
}
