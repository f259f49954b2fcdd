#include "engine/interp/step.h"

const char *const host_isa_names[ISA_COUNT] = {"portable", "avx2", "avx512"};

enum { WIDTH_COUNT = 6 }; /* 1, 4, 8, 16, 32 and 64 */

extern const struct handlers handlers_portable_1, handlers_portable_4, handlers_portable_8,
    handlers_portable_16, handlers_portable_32, handlers_portable_64, handlers_avx2_1,
    handlers_avx2_4, handlers_avx2_8, handlers_avx2_16, handlers_avx2_32, handlers_avx2_64,
    handlers_avx512_16, handlers_avx512_32, handlers_avx512_64;

static const struct handlers *const HANDLERS[ISA_COUNT][WIDTH_COUNT] = {
    {&handlers_portable_1, &handlers_portable_4, &handlers_portable_8, &handlers_portable_16,
     &handlers_portable_32, &handlers_portable_64},
#if defined(__x86_64__)
    {&handlers_avx2_1, &handlers_avx2_4, &handlers_avx2_8, &handlers_avx2_16, &handlers_avx2_32,
     &handlers_avx2_64},
    {&handlers_avx2_1, &handlers_avx2_4, &handlers_avx2_8, &handlers_avx512_16, &handlers_avx512_32,
     &handlers_avx512_64},
#endif
};

enum host_isa host_isa_best(void)
{
#if defined(__x86_64__)
    __builtin_cpu_init();
    if (__builtin_cpu_supports("x86-64-v4"))
        return ISA_AVX512;
    if (__builtin_cpu_supports("x86-64-v3"))
        return ISA_AVX2;
#endif
    return ISA_PORTABLE;
}

bool host_isa_lacks_rounding(enum host_isa isa)
{
#if defined(__x86_64__)
    return isa == ISA_PORTABLE;
#else
    (void)isa;
    return false;
#endif
}

static handler *choose_handler(const struct layout *layout, const struct lir_inst *inst,
                               enum host_isa isa)
{
    unsigned shape = 0;
    for (unsigned i = 0; i < 3; i++)
        shape |= (unsigned)lir_is_vector(layout->program, inst->operand[i]) << i;
    enum lir_kind kind = lir_kind_of(inst);
    if (kind == LIR_KIND_FIRST || kind == LIR_KIND_ATOMIC)
        return HANDLERS[isa][0]->by_shape[inst->op][0];

    bool is_memory = kind == LIR_KIND_LOAD || kind == LIR_KIND_STORE;
    bool per_lane = shape || lir_is_vector(layout->program, inst->result) ||
                    (is_memory && inst->space == LIR_PRIVATE);
    const struct handlers *handlers =
        HANDLERS[isa][per_lane ? __builtin_ctz(layout->width) - 1 : 0];
    return is_memory ? handlers->memory[inst->op - LIR_load_8][inst->space][shape]
                     : handlers->by_shape[inst->op][shape];
}

static struct step decode_inst(const struct layout *layout, const struct lir_inst *inst,
                               enum host_isa isa)
{
    return (struct step){
        .run = choose_handler(layout, inst, isa),
        .result = layout->offset[inst->result],
        .a = layout->offset[inst->operand[0]],
        .b = layout->offset[inst->operand[1]],
        .c = layout->offset[inst->operand[2]],
        .imm = inst->invert ? UINT32_MAX : inst->imm,
        .index = (uint32_t)(inst - layout->program->insts.at),
    };
}

static void link_block(struct code *code, const struct lir_block *block)
{
    const struct lir_program *program = code->layout.program;
    uint32_t last = block->first + block->count - 1;
    struct step *step = &code->steps[last];
    step->cost = lir_block_cost(program, block);
    for (unsigned i = 0; i < lir_ops[program->insts.at[last].op].successors; i++) {
        struct step *next = &code->steps[program->blocks.at[block->next[i]].first];
        step->next[i] = (int32_t)((char *)next - (char *)step);
    }
}

bool interp_decode(struct code *code, const struct lir_program *program, unsigned lanes,
                   enum host_isa isa)
{
    *code = (struct code){.isa = isa};
    if (program->insts.count <= INT32_MAX / sizeof *code->steps)
        code->steps = calloc(program->insts.count, sizeof *code->steps);
    if (!code->steps || !layout_init(&code->layout, program, lanes)) {
        interp_free(code);
        return false;
    }
    for (uint32_t i = 0; i < program->insts.count; i++)
        code->steps[i] = decode_inst(&code->layout, &program->insts.at[i], isa);
    EACH (block, program->blocks)
        link_block(code, block);
    return true;
}

bool interp_allow_pauses(struct code *code)
{
    const struct lir_program *program = code->layout.program;
    struct step *steps =
        reallocarray(code->steps, program->insts.count, sizeof *steps + sizeof(handler *));
    if (!steps)
        return false;
    code->steps = steps;
    for (uint32_t i = 0; i < program->insts.count; i++)
        replaced_handlers(steps, &code->layout)[i] = steps[i].run;
    return true;
}

void interp_pause_at(struct code *code, uint32_t inst)
{
    code->steps[inst].run = HANDLERS[code->isa][0]->pause;
}

void interp_free(struct code *code)
{
    layout_free(&code->layout);
    free(code->steps);
    code->steps = NULL;
}

void interp_run(struct timeslice *timeslice)
{
    const struct warp *warp = timeslice->warp;
    const struct step *step = &timeslice->steps[warp->next_inst];
    step->run(step, warp->frame, warp->mask, timeslice);
}

void interp_resume(struct timeslice *timeslice)
{
    const struct warp *warp = timeslice->warp;
    replaced_handlers(timeslice->steps, timeslice->layout)[warp->next_inst](
        &timeslice->steps[warp->next_inst], warp->frame, warp->mask, timeslice);
}

static void come_back(STEP_PARAMETERS)
{
    (void)step, (void)mask, (void)timeslice;
}

bool interp_step(struct timeslice *timeslice, uint32_t inst, uint64_t mask)
{
    const struct step alone[] = {timeslice->steps[inst], {come_back}};
    timeslice->warp->stop = STOP_FUEL;
    alone->run(alone, timeslice->warp->frame, mask, timeslice);
    return timeslice->warp->stop != STOP_FAULT;
}
