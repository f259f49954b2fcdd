#include "compiler/remarks/names.h"

/* LLVM keeps one copy of each file's name, so its address can be the key. */
uint64_t place_key(struct names *names, struct position position)
{
    if (!map_get(&names->files, key_of(position.file)))
        map_set(&names->files, key_of(position.file), names->files.entries.count + 1);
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

/* A value that several variables hold goes by the first. */
static void note_variable(void *context, struct binding binding)
{
    struct names *names = context;
    if (!map_get(&names->variables, key_of(binding.value)))
        set_name(names, &names->variables, key_of(binding.value), binding.name);
}

void note_variables(struct names *names, LLVMModuleRef module)
{
    each_binding(module, RECORD_OF_VALUE, note_variable, names);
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
