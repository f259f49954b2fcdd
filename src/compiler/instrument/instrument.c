/* Goes through a kernel once, and gives every value its shadow. */
#include "compiler/instrument/state.h"
#include "compiler/passes/passes.h"

static void start_phi(struct instrumenter *in, LLVMValueRef phi)
{
    LLVMTypeRef type = LLVMTypeOf(phi);
    LLVMValueRef undefined = LLVMBuildPhi(in->builder, undefined_type(in, type), "");
    set_shadow(
        in, (struct shadowed){phi, undefined, LLVMBuildPhi(in->builder, tag_type(in, type), "")});
    PUSH(in->phis, phi);
}

static void finish_phi(struct instrumenter *in, LLVMValueRef phi)
{
    struct shadowed own = shadow_of(in, phi);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        struct shadowed incoming = shadow_of(in, LLVMGetIncomingValue(phi, i));
        LLVMBasicBlockRef block = LLVMGetIncomingBlock(phi, i);
        LLVMAddIncoming(own.undefined, &incoming.undefined, &block, 1);
        LLVMAddIncoming(own.tag, &incoming.tag, &block, 1);
    }
}

void check_use(struct instrumenter *in, struct shadowed value, enum use use)
{
    guard_that(in, (struct check_site){CHECK_USE, .detail = use},
               any_undefined(in, value.undefined), (LLVMValueRef[]){tag_of(in, value)}, 1);
}

/* The place that is reported is the condition's, where a branch has that of its whole statement. */
static void check_branch(struct instrumenter *in, LLVMValueRef inst)
{
    LLVMValueRef condition = operand_of(inst, 0);
    struct shadowed shadowed = shadow_of(in, condition);
    if (LLVMIsACmpInst(condition) && position_of(condition).line)
        in->inst = condition;
    check_use(in, shadowed, USE_BRANCH);
    in->inst = inst;
}

static void give_birth(struct instrumenter *in, LLVMValueRef call)
{
    bool is_named = has_mark(call, NAME_MARK) && LLVMGetFirstUse(call);
    replace_with(
        in, from_bits(in, (struct shadowed){LLVMConstNull(LLVMTypeOf(call)),
                                            LLVMConstAllOnes(bits_type(in, LLVMTypeOf(call))),
                                            int_constant(32, is_named ? number_of_variable(in, call)
                                                                      : TAG_UNKNOWN)}));
}

static void instrument(struct instrumenter *in, LLVMValueRef inst)
{
    in->inst = inst;
    build_before(in->builder, inst);
    if (has_mark(inst, BRANCH_MARK))
        check_branch(in, inst);
    for (unsigned i = 1; primitive_of(inst) == PRIMITIVE_PRINTF && i < LLVMGetNumArgOperands(inst);
         i++)
        check_use(in, shadow_of(in, operand_of(inst, i)), USE_PRINT);
    if (LLVMIsAPHINode(inst))
        start_phi(in, inst);
    else if (starts_with(callee_name(inst), UNDEFINED_PREFIX))
        give_birth(in, inst);
    else if (starts_with(callee_name(inst), ZERO_PREFIX))
        replace_with(in, defined(in, LLVMConstNull(LLVMTypeOf(inst))));
    else if (!instrument_debug_mark(in, inst) && !instrument_access(in, inst) &&
             !instrument_collective(in, inst) && !instrument_exchange(in, inst) &&
             !instrument_image(in, inst) && !instrument_result(in, inst) &&
             LLVMGetTypeKind(LLVMTypeOf(inst)) != LLVMVoidTypeKind)
        set_shadow(in, propagate(in, inst));
}

/* A block is found only through blocks that are done, so all that dominate it are. */
static void instrument_blocks(struct instrumenter *in)
{
    ARRAY(LLVMBasicBlockRef) found = {0};
    struct map seen = {0};
    PUSH(found, LLVMGetEntryBasicBlock(in->function));
    for (uint32_t next = 0; next < found.count; next++) {
        EACH_INSTRUCTION (inst, found.at[next])
            instrument(in, inst);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(in->inst); i++) {
            LLVMBasicBlockRef block = LLVMGetSuccessor(in->inst, i);
            if (!map_get(&seen, key_of(block)))
                PUSH(found, block);
            map_set(&seen, key_of(block), true);
        }
    }
    ARRAY_FREE(found);
    TABLE_FREE(seen.entries);
}

static void remove_replaced(struct instrumenter *in)
{
    EACH (inst, in->replaced)
        if (LLVMGetFirstUse(*inst))
            LLVMReplaceAllUsesWith(*inst, shadow_of(in, *inst).value);
    EACH (inst, in->replaced)
        LLVMInstructionEraseFromParent(*inst);
}

static struct instrumenter instrumenter_for(LLVMModuleRef llvm, struct kernel_info *kernel)
{
    return (struct instrumenter){kernel,
                                 &kernel->checks,
                                 LLVMGetNamedFunction(llvm, kernel->name),
                                 llvm,
                                 LLVMGetModuleDataLayout(llvm),
                                 LLVMCreateBuilderInContext(llvm_context)};
}

static void instrument_kernel(struct instrumenter in, const struct source_variables *variables)
{
    if (variables)
        mirror_start(&in, variables);
    PUSH(in.checks->strings, '\0');
    PUSH(in.checks->sites, (struct check_site){CHECK_BEGIN});
    for (unsigned tag = TAG_UNKNOWN; tag <= TAG_NAMELESS; tag++)
        PUSH(in.checks->variables, (struct check_variable){VARIABLE_REGISTER});
    EACH_IN_FUNCTION (inst, in.function)
        if (LLVMIsAAtomicCmpXchgInst(inst))
            PUSH(in.exchanges, inst);
    expand_small_copies(&in);
    find_direct_variables(&in);

    instrument_blocks(&in);
    EACH (phi, in.phis)
        finish_phi(&in, *phi);
    in.inst = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(in.function));
    LLVMPositionBuilderBefore(in.builder, in.inst);
    call_checker(&in, in.checks->sites.at[0], NULL, in.statics.at, in.statics.count);
    remove_replaced(&in);
    if (variables)
        mirror_finish(&in);
}

static bool is_needless(const struct instrumenter *in, LLVMValueRef inst)
{
    const struct check_site *site = site_called(in, inst);
    return site && check_is_guard(site->op) && LLVMIsAConstantInt(operand_of(inst, 1)) &&
           LLVMConstIntGetZExtValue(operand_of(inst, 1)) <
               LLVMConstIntGetZExtValue(operand_of(inst, 3));
}

void instrument_simplify(LLVMModuleRef llvm, struct module *module)
{
    EACH (kernel, module->kernels) {
        struct instrumenter in = instrumenter_for(llvm, kernel);
        value_list all = instructions_of(in.function);
        EACH (inst, all)
            if (is_needless(&in, *inst))
                LLVMInstructionEraseFromParent(*inst);
        ARRAY_FREE(all);
    }
}

static void reveal_builtins(LLVMModuleRef llvm)
{
    EACH_FUNCTION (function, llvm)
        if (starts_with(name_of(function), HIDDEN_PREFIX)) {
            const char *name = name_of(function) + strlen(HIDDEN_PREFIX);
            LLVMSetValueName2(function, copy_text(name, strlen(name)), strlen(name));
        }
}

void instrument_kernels(LLVMModuleRef llvm, struct module *module,
                        const struct source_variables *variables)
{
    run_passes(llvm, "mem2reg");
    EACH (kernel, module->kernels)
        instrument_kernel(instrumenter_for(llvm, kernel), variables);
    run_passes(llvm, "function(instsimplify,sccp,instsimplify," NORMALIZE_LOOPS
                     "),strip-dead-prototypes");
    instrument_simplify(llvm, module);
    EACH (kernel, module->kernels) {
        struct instrumenter in = instrumenter_for(llvm, kernel);
        order_sites(&in);
        find_touches(&in);
    }
    reveal_builtins(llvm);
    link_builtins(llvm);
    inline_calls(llvm);
}
