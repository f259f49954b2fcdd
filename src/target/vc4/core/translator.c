/* The VideoCore IV's side of the code cache. */
#include "target/vc4/core/state.h"

#include <assert.h>

struct vc4_code *vc4_find_code(struct vc4 *vc4, const struct vc4_point *point)
{
    struct code_key key = __builtin_bit_cast(struct code_key, *point);
    struct cached_code *cached = code_cache_find(&vc4->cache, key);
    return (struct vc4_code *)(cached ? cached : code_cache_translate(&vc4->cache, key));
}

static bool translate(void *context, struct cached_code *cached)
{
    struct vc4 *vc4 = context;
    struct vc4_translation *translation = &((struct vc4_code *)cached)->translation;
    cached->program = &translation->program;
    if (!vc4_translate(translation, &vc4->source,
                       __builtin_bit_cast(struct vc4_point, cached->key)))
        return false;
    assert(lir_verify(cached->program, &(struct diag){0}));
    return tools_instrument(&vc4->gpu.tools, &translation->program);
}

static bool is_current(void *vc4, struct cached_code *cached)
{
    union vc4_inst inst;
    EACH (guest, ((struct vc4_code *)cached)->translation.guests)
        if (!vc4_fetch(vc4, guest->pc, &inst) || inst.word != guest->inst.word)
            return false;
    return true;
}

static void free_code(struct cached_code *cached)
{
    vc4_translation_free(&((struct vc4_code *)cached)->translation);
}

const struct translator vc4_translator = {sizeof(struct vc4_code), 1 << 19, translate, is_current,
                                          free_code};
