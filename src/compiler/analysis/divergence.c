/* Starts from the assumption that nothing varies, and weakens facts until all hold together.
 *
 * A value varies because it is a source of divergence, because an operand varies (data dependence),
 * because a divergent branch chose it (sync dependence), or because lanes left its loop at
 * different times (temporal divergence). */
#include "compiler/analysis/divergence.h"

#include <inttypes.h>

struct analysis {
    struct divergence result;
    const struct cfg *cfg;
    LLVMTargetDataRef layout;
    fact_by_nature *nature;
    const void *context;
    struct joins joins;
    ARRAY(LLVMValueRef) work; /* first in, first out */
    bool *is_queued;
};

struct affine divergence_of(const struct divergence *divergence, LLVMValueRef value)
{
    /* Whatever has no index is a constant. */
    uint32_t index = map_get(&divergence->index, key_of(value));
    return index ? divergence->facts[index - 1] : UNIFORM_VALUE;
}

static struct affine fact_of_operand(const struct analysis *analysis, LLVMValueRef inst,
                                     unsigned index)
{
    return divergence_of(&analysis->result, operand_of(inst, index));
}

static struct affine fact_in_lane_ir(const void *context, LLVMValueRef inst)
{
    (void)context;
    if (LLVMIsAArgument(inst))
        return UNIFORM_VALUE;
    /* Each lane has its own private memory, behind the same addresses. */
    if (LLVMIsALoadInst(inst) && space_of(operand_of(inst, 0)) == SPACE_PRIVATE)
        return DIVERGENT_VALUE;
    if (!LLVMIsACallInst(inst) || LLVMIsAIntrinsicInst(inst))
        return (struct affine){NOT_YET_SEEN};

    switch (primitive_of(inst)) {
    case PRIMITIVE_LOCAL_ID: return affine_local_id(axis_of(inst));
    case PRIMITIVE_LANE: return (struct affine){AFFINE, {false, true, true}, {1}};
    case PRIMITIVE_READ_IMAGE:
    case PRIMITIVE_WRITE_IMAGE:
    case PRIMITIVE_QUERY_IMAGE:
    case PRIMITIVE_SPECIAL:
    case PRIMITIVE_SHUFFLE: return (struct affine){NOT_YET_SEEN};
    case PRIMITIVE_WARP:
    case PRIMITIVE_LANES:
    case PRIMITIVE_BALLOT:
    case PRIMITIVE_BROADCAST:
    case PRIMITIVE_GROUP_ID:
    case PRIMITIVE_GROUP_SIZE:
    case PRIMITIVE_GROUP_ORIGIN:
    case PRIMITIVE_BARRIER:
    case PRIMITIVE_FENCE:
    case PRIMITIVE_PRINTF: return UNIFORM_VALUE;
    case PRIMITIVE_CHECK:
        return starts_with(callee_name(inst), SHARED_LOAD_PREFIX) ? (struct affine){NOT_YET_SEEN}
                                                                  : DIVERGENT_VALUE;
    case PRIMITIVE_NONE:
    case PRIMITIVE_COUNT: break;
    }
    return DIVERGENT_VALUE;
}

/* Whether lanes reach `block` with copies of `value` from different iterations. */
static bool is_temporally_divergent(const struct analysis *analysis, LLVMValueRef value,
                                    uint32_t block)
{
    const struct loop *loop = analysis->joins.points[block].divergent_loop;
    return loop && LLVMIsAInstruction(value) &&
           loop_contains(loop, cfg_index(analysis->cfg, LLVMGetInstructionParent(value)));
}

static struct affine fact_of_phi(const struct analysis *analysis, LLVMValueRef phi)
{
    uint32_t block = cfg_index(analysis->cfg, LLVMGetInstructionParent(phi));
    struct affine fact = {NOT_YET_SEEN};
    LLVMValueRef previous = NULL;
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        if (cfg_index(analysis->cfg, LLVMGetIncomingBlock(phi, i)) == NO_BLOCK)
            continue;
        LLVMValueRef value = LLVMGetIncomingValue(phi, i);
        if (previous && value != previous && analysis->joins.points[block].is_join)
            return DIVERGENT_VALUE;
        if (is_temporally_divergent(analysis, value, block))
            return DIVERGENT_VALUE;
        fact = affine_meet(fact, divergence_of(&analysis->result, value));
        previous = value;
    }
    return fact;
}

/* Widening is linear only where nothing has wrapped, as in an id itself. But it keeps the low word.
 */
static struct affine fact_of_widened(const struct analysis *analysis, LLVMValueRef narrow)
{
    struct affine fact = affine_scale(divergence_of(&analysis->result, narrow), 1, 32);
    if (affine_is_uniform(fact) || primitive_of(narrow) == PRIMITIVE_LOCAL_ID)
        return fact;
    if (fact.variation == DIVERGENT || integer_bits(LLVMTypeOf(narrow)) < 32)
        return DIVERGENT_VALUE;
    for (unsigned axis = 0; axis < 3; axis++)
        fact.stride[axis] = (uint64_t)sign_extend(fact.stride[axis], 32);
    fact.is_low = true;
    return fact;
}

static struct affine fact_of_address(const struct analysis *analysis, LLVMValueRef gep)
{
    struct address address = address_of(analysis->layout, gep);
    struct affine sum = fact_of_operand(analysis, gep, 0);
    EACH (term, address.terms) {
        unsigned bits = dialect.pointer_bits;
        struct affine index = integer_bits(LLVMTypeOf(term->index)) < bits
                                  ? fact_of_widened(analysis, term->index)
                                  : divergence_of(&analysis->result, term->index);
        sum = affine_add(sum, affine_scale(index, term->scale, bits), bits);
    }
    ARRAY_FREE(address.terms);
    return sum;
}

/* Code that has not been optimised may have a constant on either side. */
static struct affine fact_of_product(LLVMValueRef inst, struct affine a, struct affine b,
                                     unsigned bits)
{
    LLVMValueRef left = operand_of(inst, 0), right = operand_of(inst, 1);
    if (LLVMIsAConstantInt(left))
        return affine_scale(b, LLVMConstIntGetZExtValue(left), bits);
    if (LLVMIsAConstantInt(right))
        return affine_scale(a, LLVMConstIntGetZExtValue(right), bits);
    if (affine_is_uniform(b))
        return affine_scale_by_uniform(a);
    return affine_is_uniform(a) ? affine_scale_by_uniform(b) : DIVERGENT_VALUE;
}

static struct affine fact_of_shift(struct affine a, struct affine b, LLVMValueRef right,
                                   unsigned bits)
{
    if (LLVMIsAConstantInt(right) && LLVMConstIntGetZExtValue(right) < bits)
        return affine_scale(a, UINT64_C(1) << LLVMConstIntGetZExtValue(right), bits);
    return affine_is_uniform(b) ? affine_scale_by_uniform(a) : DIVERGENT_VALUE;
}

static struct affine difference(struct affine a, struct affine b, unsigned bits)
{
    return affine_add(a, affine_scale(b, UINT64_MAX, bits), bits);
}

/* Only equality survives wrap-around: id + a < id + b can differ from lane to lane. */
static struct affine fact_of_comparison(LLVMValueRef inst, struct affine a, struct affine b)
{
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(inst);
    unsigned bits = integer_bits(LLVMTypeOf(operand_of(inst, 0)));
    bool is_equality = predicate == LLVMIntEQ || predicate == LLVMIntNE;
    return is_equality && affine_is_uniform(difference(a, b, bits)) ? UNIFORM_VALUE
                                                                    : DIVERGENT_VALUE;
}

/* For an integer or pointer of `bits` bits, with an operand that varies. */
static struct affine fact_of_arithmetic(const struct analysis *analysis, LLVMValueRef inst,
                                        unsigned bits)
{
    LLVMValueRef right = operand_of(inst, operand_count(inst) > 1);
    struct affine a = fact_of_operand(analysis, inst, 0);
    struct affine b = divergence_of(&analysis->result, right);
    struct widening widening = widening_of(inst);
    if (widening.of && !widening.is_signed && is_global_id(widening.of))
        return a;
    if (widening.of)
        return affine_scale(fact_of_widened(analysis, widening.of), UINT64_C(1) << widening.shift,
                            bits);
    switch (opcode_of(inst)) {
    case LLVMAdd: return affine_add(a, b, bits);
    case LLVMSub: return difference(a, b, bits);
    case LLVMMul: return fact_of_product(inst, a, b, bits);
    case LLVMShl: return fact_of_shift(a, b, right, bits);
    case LLVMOr: return LLVMGetIsDisjoint(inst) ? affine_add(a, b, bits) : DIVERGENT_VALUE;
    case LLVMXor:
        return LLVMIsAConstantInt(right) && LLVMConstIntGetSExtValue(right) == -1
                   ? difference(b, a, bits)
                   : DIVERGENT_VALUE;
    case LLVMCall:
        return primitive_of(inst) == PRIMITIVE_SHUFFLE &&
                       (affine_is_uniform(a) || affine_is_uniform(b))
                   ? UNIFORM_VALUE
                   : DIVERGENT_VALUE;
    case LLVMICmp: return fact_of_comparison(inst, a, b);
    case LLVMGetElementPtr: return fact_of_address(analysis, inst);
    case LLVMSelect:
        return affine_is_uniform(a) ? affine_meet(b, fact_of_operand(analysis, inst, 2))
                                    : DIVERGENT_VALUE;
    case LLVMAddrSpaceCast:
    case LLVMTrunc:
    case LLVMPtrToInt:
    case LLVMIntToPtr:
    case LLVMFreeze:
        return bits <= integer_bits(LLVMTypeOf(right)) ? affine_scale(a, 1, bits) : DIVERGENT_VALUE;
    default: return DIVERGENT_VALUE;
    }
}

static struct affine evaluate(const struct analysis *analysis, LLVMValueRef inst)
{
    if (is_atomic(inst))
        return DIVERGENT_VALUE;
    struct affine fact = analysis->nature(analysis->context, inst);
    if (fact.variation != NOT_YET_SEEN)
        return fact;
    if (LLVMIsAPHINode(inst))
        return fact_of_phi(analysis, inst);

    bool varies = false;
    for (unsigned i = 0; i < operand_count(inst); i++)
        varies |= !affine_is_uniform(fact_of_operand(analysis, inst, i));
    if (!varies)
        return UNIFORM_VALUE;
    unsigned bits = integer_bits(LLVMTypeOf(inst));
    return bits && bits <= 64 ? fact_of_arithmetic(analysis, inst, bits) : DIVERGENT_VALUE;
}

static void enqueue(struct analysis *analysis, LLVMValueRef inst)
{
    uint32_t index = map_get(&analysis->result.index, key_of(inst));
    if (index && !analysis->is_queued[index - 1]) {
        analysis->is_queued[index - 1] = true;
        PUSH(analysis->work, inst);
    }
}

static void spread_from_branch(struct analysis *analysis, LLVMValueRef branch)
{
    uint32_t block = cfg_index(analysis->cfg, LLVMGetInstructionParent(branch));
    if (analysis->cfg->blocks.at[block].successor_count < 2)
        return;
    joins_add_branch(&analysis->joins, block);
    EACH (changed, analysis->joins.changed)
        EACH_PHI (phi, analysis->cfg->blocks.at[*changed].block)
            enqueue(analysis, phi);
    analysis->joins.changed.count = 0;
}

static void update(struct analysis *analysis, LLVMValueRef inst)
{
    uint32_t index = map_get(&analysis->result.index, key_of(inst)) - 1;
    analysis->is_queued[index] = false;
    struct affine *fact = &analysis->result.facts[index];
    struct affine weaker = affine_meet(*fact, evaluate(analysis, inst));
    if (affine_equal(*fact, weaker))
        return;
    bool has_varied = fact->variation != NOT_YET_SEEN && !affine_is_uniform(*fact);
    if (!has_varied && !affine_is_uniform(weaker))
        PUSH(analysis->result.varying, inst);
    *fact = weaker;
    EACH_USE (use, inst)
        enqueue(analysis, LLVMGetUser(use));
    if (LLVMIsABranchInst(inst) && !affine_is_uniform(weaker))
        spread_from_branch(analysis, inst);
}

static void add_value(struct analysis *analysis, LLVMValueRef value)
{
    PUSH(analysis->work, value);
    map_set(&analysis->result.index, key_of(value), analysis->work.count);
}

struct divergence divergence_analyze_with(const struct cfg *cfg, fact_by_nature *nature,
                                          const void *context)
{
    struct analysis analysis = {
        .cfg = cfg, layout_of(cfg->function), nature, context, joins_start(cfg)};
    analysis.result.join_points = analysis.joins.points;
    for (unsigned i = 0; i < LLVMCountParams(cfg->function); i++)
        add_value(&analysis, LLVMGetParam(cfg->function, i));
    /* In this order only a phi is evaluated before one of its operands. */
    EACH (block, cfg->blocks)
        EACH_INSTRUCTION (inst, block->block)
            add_value(&analysis, inst);
    analysis.result.facts = NEW(struct affine, analysis.work.count);
    analysis.is_queued = memset(NEW(bool, analysis.work.count), true, analysis.work.count);

    for (uint32_t next = 0; next < analysis.work.count; next++)
        update(&analysis, analysis.work.at[next]);
    analysis.result.steps = analysis.work.count + analysis.joins.steps;
    ARRAY_FREE(analysis.work);
    free(analysis.is_queued);
    return analysis.result;
}

struct divergence divergence_analyze(const struct cfg *cfg)
{
    return divergence_analyze_with(cfg, fact_in_lane_ir, NULL);
}

static void print_fact(struct affine fact, unsigned bits, struct bytes *out)
{
    if (fact.variation == DIVERGENT || affine_is_uniform(fact)) {
        bytes_append_text(out, fact.variation == DIVERGENT ? "divergent" : "uniform");
        return;
    }
    bytes_append_text(out, "affine");
    for (unsigned axis = 0; axis < 3; axis++)
        if (fact.unknown[axis])
            bytes_printf(out, " ?%c", "xyz"[axis]);
        else if (fact.stride[axis])
            bytes_printf(out, " %" PRId64 "%c", sign_extend(fact.stride[axis], bits), "xyz"[axis]);
    bytes_append_text(out, fact.is_low ? " in the low word" : "");
}

void divergence_print(const struct divergence *divergence, const struct cfg *cfg, struct bytes *out)
{
    EACH (block, cfg->blocks)
        EACH_INSTRUCTION (inst, block->block) {
            bool decides = LLVMIsABranchInst(inst) && LLVMIsConditional(inst);
            if (!decides && LLVMGetTypeKind(LLVMTypeOf(inst)) == LLVMVoidTypeKind)
                continue;
            char *text = LLVMPrintValueToString(inst);
            print_fact(divergence_of(divergence, inst), integer_bits(LLVMTypeOf(inst)), out);
            bytes_printf(out, ":%s\n", text);
            LLVMDisposeMessage(text);
        }
}
