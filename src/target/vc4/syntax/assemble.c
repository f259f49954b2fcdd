/* The passes over a source. */
#include "base/text.h"
#include "target/vc4/syntax/assembler.h"
#include "target/vc4/syntax/syntax.h"

enum { MAIN_SOURCE, HELPERS_SOURCE };
enum { MOST_PASSES = 8 };

/* For one pass, beside what the length of the main source allows. */
enum { SPARE_STEPS = 1 << 22, STEPS_FOR_A_CHARACTER = 16 };

#pragma clang diagnostic ignored "-Wc23-extensions"
static const char HELPERS[] = {
#embed "vc4.qinc" suffix(, 0)
};

static bool add_text(struct assembler *as, const char *path, const char *text)
{
    struct bytes plain = {0};
    text_normalize(text, &plain);
    return vc4_add_source(as, path, &plain);
}

static void run_pass(struct assembler *as)
{
    struct pass older = as->before;
    as->before = as->now;
    as->now = older;
    as->now.slots.count = as->now.labels.count = as->drafts.count = as->data_bits = 0;
    as->has_guessed = false;
    as->steps_left =
        SPARE_STEPS + STEPS_FOR_A_CHARACTER * (int64_t)as->sources.at[MAIN_SOURCE].text.size;
    bytes_clear(&as->error);
    vc4_restart_names(as);

    struct scope scope;
    vc4_open_scope(as, &scope);
    if (as->sources.count > HELPERS_SOURCE)
        vc4_run_block(as, vc4_whole_source(as, HELPERS_SOURCE), (struct token){0});
    vc4_run_block(as, vc4_whole_source(as, MAIN_SOURCE), (struct token){0});
    vc4_close_scope(as);
}

static bool has_settled(const struct pass *now, const struct pass *before)
{
    if (now->slots.count != before->slots.count || now->labels.count != before->labels.count)
        return false;
    for (uint32_t i = 0; i < now->slots.count; i++)
        if (now->slots.at[i].inst.word != before->slots.at[i].inst.word)
            return false;
    return !now->labels.count ||
           memcmp(now->labels.at, before->labels.at, now->labels.count * sizeof(struct label)) == 0;
}

static bool run_passes(struct assembler *as)
{
    for (unsigned pass = 0; pass < MOST_PASSES; pass++) {
        as->is_first_pass = !pass;
        run_pass(as);
        if (as->has_stopped || !as->has_guessed || (pass && has_settled(&as->now, &as->before)))
            return !as->error.size && !as->error.failed;
    }
    if (!as->error.size)
        text_print_inline(&as->error,
                          "%s: error: the labels do not settle, since the code that "
                          "they depend on depends on them",
                          as->sources.at[MAIN_SOURCE].path);
    bytes_append_text(&as->error, ends_with(bytes_text(&as->error), "\n") ? "" : "\n");
    return false;
}

static void free_assembler(struct assembler *as)
{
    EACH (source, as->sources) {
        free(source->path);
        bytes_free(&source->text);
    }
    ARRAY_FREE(as->sources);
    ARRAY_FREE(as->names);
    ARRAY_FREE(as->locals);
    ARRAY_FREE(as->drafts);
    ARRAY_FREE(as->now.slots);
    ARRAY_FREE(as->now.labels);
    ARRAY_FREE(as->before.slots);
    ARRAY_FREE(as->before.labels);
    bytes_free(&as->error);
}

bool vc4_assemble(const char *path, const char *text, struct bytes *code, struct bytes *error)
{
    struct assembler as = {0};
    bool has_memory = add_text(&as, path, text) && add_text(&as, NULL, HELPERS),
         is_valid = has_memory && run_passes(&as);
    for (uint32_t i = 0; is_valid && i < as.now.slots.count; i++)
        bytes_append(code, &as.now.slots.at[i].inst, VC4_INST_SIZE);
    if (!is_valid)
        bytes_append_text(error, bytes_text(&as.error));
    error->failed |= !has_memory || as.error.failed;
    free_assembler(&as);
    return is_valid;
}

bool vc4_assembles_to(const char *line, union vc4_inst inst)
{
    struct assembler as = {0};
    bool is_same = add_text(&as, "", line) && run_passes(&as) && as.now.slots.count == 1 &&
                   as.now.slots.at[0].inst.word == inst.word;
    free_assembler(&as);
    return is_same;
}
