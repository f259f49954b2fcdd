#include "compiler/remarks/remarks.h"

#include "compiler/analysis/pressure.h"
#include "compiler/passes/passes.h"
#include "compiler/remarks/sites.h"

#include <assert.h>
#include <math.h>

/* clang gives each `break` a block of its own. As exits of a loop, each would get a phi for each
 * value that leaves it. */
static void skip_empty_blocks(LLVMValueRef branch)
{
    for (unsigned i = 0; LLVMGetNumSuccessors(branch) == 2 && i < 2; i++) {
        LLVMValueRef jump = LLVMGetFirstInstruction(LLVMGetSuccessor(branch, i));
        if (!LLVMIsABranchInst(jump) || LLVMIsConditional(jump))
            continue;
        LLVMBasicBlockRef target = LLVMGetSuccessor(jump, 0);
        if (target != LLVMGetSuccessor(branch, !i) &&
            !LLVMIsAPHINode(LLVMGetFirstInstruction(target)))
            LLVMSetSuccessor(branch, i, target);
    }
}

struct remarks remarks_start(LLVMModuleRef llvm)
{
    struct remarks remarks = {llvm};
    adopt_kernels(llvm);
    note_builtins(&remarks.names, llvm);
    expand_atomics(llvm);
    lower_switches(llvm);
    EACH_FUNCTION (function, llvm)
        EACH_BLOCK (block, function) {
            set_mark(LLVMGetBasicBlockTerminator(block), SOURCE_BRANCH);
            skip_empty_blocks(LLVMGetBasicBlockTerminator(block));
        }
    choose_maths(llvm, true);
    link_builtins(llvm);
    inline_calls(llvm);
    EACH_FUNCTION (function, llvm)
        if (is_kernel(function)) {
            bind_arguments(function, true);
            read_in_place(function);
        }
    run_passes(llvm, "function(sroa,lower-constant-intrinsics)");
    expand_copies(llvm);
    resolve_generic(llvm);
    run_passes(llvm, "function(sccp," NORMALIZE_LOOPS ",instsimplify,lcssa)");
    note_variables(&remarks.names, llvm);
    return remarks;
}

/* One kernel in both builds. */
struct views {
    struct remarks *remarks;
    struct site_table literal, compiled;
};

/* One place in both builds. Either may lack it. */
struct pair {
    uint64_t key;
    const struct site *literal, *compiled;
};

static bool varies(const struct site *site)
{
    return site && !affine_is_uniform(site->fact);
}

static void add_reasons(const struct views *views, struct pair pair, json_t *json)
{
    bool is_literal = varies(pair.literal);
    const struct site *site = is_literal ? pair.literal : pair.compiled;
    const struct site_table *table = is_literal ? &views->literal : &views->compiled;
    assert(site);
    json_object_set_new(json, "why", reasons_for(&table->reasons, site->subject));
}

static json_t *branch_to_json(const struct views *views, struct pair pair)
{
    bool diverges = varies(pair.compiled ? pair.compiled : pair.literal);
    bool is_as_written = pair.literal && (varies(pair.literal) || !diverges);
    const struct site *site = is_as_written ? pair.literal : pair.compiled;
    assert(site);
    struct position position = site->position;
    const char *builtin = is_as_written ? NULL : builtin_at(&views->remarks->names, position);
    json_t *json = json_from_position(position);
    json_put_flag(json, "divergent", diverges);
    json_put_text(json, "origin", is_as_written ? "source" : builtin ? "builtin" : "optimizer");
    json_put_text(json, "builtin", builtin);
    json_put_flag(json, "removed", !pair.compiled);
    if (diverges)
        add_reasons(views, pair, json);
    return json;
}

static const char *space_name(LLVMValueRef address)
{
    unsigned space = space_of(address);
    return space == SPACE_PRIVATE    ? "private"
           : space == SPACE_LOCAL    ? "local"
           : space == SPACE_CONSTANT ? "constant"
                                     : "global";
}

static json_t *strides_to_json(struct affine fact)
{
    json_t *strides = json_array();
    for (unsigned axis = 0; axis < 3; axis++)
        json_array_append_new(strides, fact.unknown[axis]
                                           ? json_null()
                                           : json_integer(sign_extend(fact.stride[axis], 32)));
    return strides;
}

static json_t *access_to_json(const struct views *views, struct pair pair)
{
    const struct site *site = pair.literal;
    struct affine fact = site->fact;
    if (pair.compiled && fact.variation == DIVERGENT)
        fact = pair.compiled->fact;
    fact = affine_scale(fact, 1, 32);
    LLVMValueRef moved = site->kind == SITE_LOAD ? site->inst : operand_of(site->inst, 0);
    uint64_t bytes =
        LLVMStoreSizeOfType(LLVMGetModuleDataLayout(views->remarks->literal), LLVMTypeOf(moved));
    json_t *json = json_from_position(site->position);
    json_put_text(json, "kind", site->kind == SITE_LOAD ? "load" : "store");
    json_put_text(json, "space", space_name(site->subject));
    json_object_set_new(json, "bytes", json_integer((json_int_t)bytes));
    json_put_text(json, "pattern",
                  fact.variation == DIVERGENT ? "scattered"
                  : affine_is_uniform(fact)   ? "uniform"
                                              : "affine");
    if (fact.variation == DIVERGENT)
        add_reasons(views, pair, json);
    else
        json_object_set_new(json, "stride", strides_to_json(fact));
    return json;
}

static json_t *atomic_to_json(const struct views *views, struct pair pair)
{
    const struct site *site = pair.compiled;
    const char *reason = !can_combine_atomic(site->inst) ? "operation"
                         : site->kind == SITE_ATOMIC     ? "address"
                                                         : views->remarks->why_atomics_stay;
    json_t *json = json_from_position(site->position);
    json_put_text(json, "builtin", builtin_at(&views->remarks->names, site->position));
    json_put_text(json, "space", space_name(site->subject));
    json_put_flag(json, "rewritten", !reason);
    json_put_text(json, "reason", reason);
    json_put_flag(json, "uniform_operand",
                  is_uniform(&views->compiled.divergence, operand_of(site->inst, 1)));
    if (site->kind == SITE_ATOMIC)
        add_reasons(views, pair, json);
    return json;
}

/* The optimizer moves and merges accesses, so those are listed as written. But a private array that
 * it has turned into registers is no memory. */
static void add_pair(const struct views *views, struct pair pair, json_t *kernel)
{
    const struct site *site = pair.literal ? pair.literal : pair.compiled;
    if (site->kind == SITE_BRANCH && !site->position.line)
        return; /* it was made of others, which the literal build has */
    if (site->kind == SITE_BRANCH)
        json_array_append_new(json_object_get(kernel, "branches"), branch_to_json(views, pair));
    else if (site->kind >= SITE_ATOMIC && pair.compiled)
        json_array_append_new(json_object_get(kernel, "atomics"), atomic_to_json(views, pair));
    else if (site->kind < SITE_ATOMIC && pair.literal &&
             (pair.compiled || space_of(site->subject) != SPACE_PRIVATE))
        json_array_append_new(json_object_get(kernel, "accesses"), access_to_json(views, pair));
}

static int by_key(const void *a, const void *b)
{
    uint64_t left = ((const struct pair *)a)->key, right = ((const struct pair *)b)->key;
    return (left > right) - (left < right);
}

json_t *remarks_on_code(struct remarks *remarks, LLVMValueRef function)
{
    struct views views = {remarks};
    LLVMValueRef literal = LLVMGetNamedFunction(remarks->literal, name_of(function));
    if (!literal)
        reject(function, "the source has changed while it was being read");
    sites_collect(&views.literal, literal, &remarks->names, true);
    sites_collect(&views.compiled, function, &remarks->names, false);

    ARRAY(struct pair) pairs = {0};
    EACH (site, views.literal.sites)
        PUSH(pairs, (struct pair){site->key, site, site_find(&views.compiled, site->key)});
    EACH (site, views.compiled.sites)
        if (!site_find(&views.literal, site->key))
            PUSH(pairs, (struct pair){site->key, NULL, site});
    if (pairs.count)
        qsort(pairs.at, pairs.count, sizeof *pairs.at, by_key);

    uint64_t steps = views.literal.divergence.steps + views.compiled.divergence.steps;
    json_t *kernel =
        json_pack("{so so s[] s[] s[] sI}", "kernel", json_from_text(name_of(function)), "location",
                  json_from_position(position_of(function)), "branches", "accesses", "atomics",
                  "analysis_steps", (json_int_t)steps);
    EACH (pair, pairs)
        add_pair(&views, *pair, kernel);
    ARRAY_FREE(pairs);
    return kernel;
}

static bool has_local_arguments(const struct kernel_info *kernel)
{
    EACH (argument, kernel->arguments)
        if (argument->kind == ARGUMENT_LOCAL)
            return true;
    return false;
}

static bool is_arithmetic(LLVMValueRef inst)
{
    LLVMOpcode opcode = opcode_of(inst);
    return opcode == LLVMFAdd || opcode == LLVMFSub || opcode == LLVMFMul || opcode == LLVMFDiv ||
           opcode == LLVMFCmp || LLVMIsAIntrinsicInst(inst);
}

/* The constant that a widened float meets, as in x * 0.11, or NULL. */
static LLVMValueRef widening_constant(LLVMValueRef inst)
{
    LLVMValueRef constant = NULL;
    bool widens = false;
    for (unsigned i = 0; i < operand_count(inst); i++) {
        widens |= LLVMIsAFPExtInst(operand_of(inst, i)) != NULL;
        constant = constant ? constant : LLVMIsAConstantFP(operand_of(inst, i));
    }
    return widens && constant && has_doubles(constant) && !builtin_of(inst).number ? constant
                                                                                   : NULL;
}

/* The copies in an unrolled loop are one. */
static json_t *stray_doubles_in(LLVMValueRef function)
{
    json_t *list = json_array();
    struct names names = {0};
    struct map seen = {0};
    EACH_IN_FUNCTION (inst, function) {
        LLVMValueRef constant = is_arithmetic(inst) ? widening_constant(inst) : NULL;
        double value = constant ? LLVMConstRealGetDouble(constant, &(LLVMBool){0}) : 0;
        if (!constant || !isfinite(value) || map_get(&seen, place_key(&names, position_of(inst))))
            continue;
        map_set(&seen, place_key(&names, position_of(inst)), 1);
        json_t *json = json_from_position(position_of(inst));
        json_object_set_new(json, "constant", json_real(fabs(value)));
        json_array_append_new(list, json);
    }
    return list;
}

static void add_half_share(LLVMValueRef function, json_t *json)
{
    json_int_t reals = 0, halves = 0;
    EACH_IN_FUNCTION (inst, function) {
        LLVMTypeKind kind =
            is_arithmetic(inst) ? element_kind(LLVMTypeOf(operand_of(inst, 0))) : LLVMVoidTypeKind;
        halves += kind == LLVMHalfTypeKind;
        reals +=
            kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
    }
    json_object_update_new(json,
                           json_pack("{sI sI sf}", "real_operations", reals, "half_operations",
                                     halves, "half_share", (double)halves / (double)MAX(reals, 1)));
}

void remarks_add_resources(LLVMValueRef function, const struct kernel_info *kernel, json_t *json)
{
    struct cfg cfg = cfg_build(function);
    struct divergence divergence = divergence_analyze(&cfg);
    struct pressure pressure = pressure_of(&cfg, &divergence, false);
    add_half_share(function, json);
    json_object_set_new(json, "stray_doubles", stray_doubles_in(function));
    json_put_text(json, "kernel", kernel->title);
    json_object_set_new(json, "packed_registers", json_integer(kernel->packed_registers));
    json_object_update_new(
        json,
        json_pack("{sI sI so* sI sb sI sb so*}", "registers", (json_int_t)kernel->registers,
                  "uniform_registers", (json_int_t)pressure.uniform, "register_peak",
                  pressure.peak ? json_from_position(likely_position_of(pressure.peak)) : NULL,
                  "local_bytes", (json_int_t)kernel->local_size, "has_local_arguments",
                  has_local_arguments(kernel), "private_bytes",
                  (json_int_t)kernel->program.private_size, "has_barrier", kernel->has_barrier,
                  "required_group_size",
                  kernel->required_size[0] ? json_from_point(kernel->required_size) : NULL));
}
