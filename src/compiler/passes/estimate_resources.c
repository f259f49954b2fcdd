#include "compiler/analysis/pressure.h"
#include "compiler/passes/passes.h"

void estimate_resources(LLVMValueRef function, struct kernel_info *kernel)
{
    struct cfg cfg = cfg_build(function);
    struct divergence divergence = divergence_analyze(&cfg);
    kernel->registers = MAX(pressure_of(&cfg, &divergence, false).varying, 1U);
    kernel->packed_registers = MAX(pressure_of(&cfg, &divergence, true).varying, 1U);
    EACH (block, cfg.blocks)
        EACH_INSTRUCTION (inst, block->block)
            kernel->has_barrier |= primitive_of(inst) == PRIMITIVE_BARRIER;
}
