#include "compiler/facts/survey.h"

#include <assert.h>

static bool reads_parameters(LLVMValueRef address)
{
    while (LLVMIsAGetElementPtrInst(address) || LLVMIsAConstantExpr(address))
        address = operand_of(address, 0);
    return same_text(name_of(address), PARAMETERS_NAME);
}

static void add_site(struct survey *survey, enum site_kind kind, LLVMValueRef inst,
                     LLVMValueRef subject)
{
    struct site site = {.kind = kind,
                        .fact = divergence_of(&survey->divergence, subject),
                        .position = likely_position_of(inst),
                        .inst = inst,
                        .subject = subject};
    struct position place = site.position;
    place.column = kind == SITE_BRANCH ? 0 : place.column;
    site.key = place_key(survey->reasons.names, place) | kind;
    uint32_t index = map_get(&survey->index, site.key);
    if (!index) {
        PUSH(survey->sites, site);
        map_set(&survey->index, site.key, survey->sites.count);
        return;
    }
    assert(survey->sites.at);
    struct site *known = &survey->sites.at[index - 1];
    struct affine both = affine_meet(known->fact, site.fact);
    if (affine_is_uniform(known->fact) ? !affine_is_uniform(both)
                                       : both.variation != known->fact.variation)
        *known = site;
    known->fact = both;
}

static void add_access(struct survey *survey, LLVMValueRef inst)
{
    if (LLVMIsAStoreInst(inst))
        add_site(survey, SITE_STORE, inst, operand_of(inst, 1));
    else if (LLVMIsALoadInst(inst) && !reads_parameters(operand_of(inst, 0)))
        add_site(survey, SITE_LOAD, inst, operand_of(inst, 0));
    else if (is_atomic(inst))
        add_site(survey,
                 is_uniform(&survey->divergence, operand_of(inst, 0)) ? SITE_UNIFORM_ATOMIC
                                                                      : SITE_ATOMIC,
                 inst, operand_of(inst, 0));
}

void survey_take(struct survey *survey, LLVMValueRef function, struct names *names, bool is_literal)
{
    *survey = (struct survey){.cfg = cfg_build(function)};
    survey->divergence = divergence_analyze(&survey->cfg);
    survey->reasons = reasons_find(&survey->cfg, &survey->divergence, names);
    EACH (block, survey->cfg.blocks) {
        EACH_INSTRUCTION (inst, block->block)
            add_access(survey, inst);
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->block);
        if (block->successor_count == 2 &&
            (is_literal ? has_mark(branch, SOURCE_BRANCH) : !has_mark(branch, ADDED_BRANCH)))
            add_site(survey, SITE_BRANCH, branch, branch);
    }
}

const struct site *survey_find(const struct survey *survey, uint64_t key)
{
    uint32_t index = map_get(&survey->index, key);
    return index ? &survey->sites.at[index - 1] : NULL;
}
