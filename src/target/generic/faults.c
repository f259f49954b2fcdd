/* A kernel's fault, in the terms of its source. */
#include "base/text.h"
#include "target/generic/generic.h"

#include <inttypes.h>

/* The memory that lies nearest to a bad address, if its size is not 0. */
struct neighbour {
    uint32_t start, size;
    const char *argument; /* NULL for local and private memory */
};

/* A wild address most likely came from the argument whose buffer lies closest. */
static struct neighbour nearest_buffer(const struct gpu *gpu, uint32_t address)
{
    const struct dispatch *dispatch = gpu->job.dispatch;
    struct neighbour nearest = {0};
    uint64_t least = UINT64_MAX;
    EACH (argument, dispatch->kernel->arguments) {
        if (argument->kind != ARGUMENT_GLOBAL && argument->kind != ARGUMENT_CONSTANT)
            continue;
        uint32_t start = argument_word(dispatch->arguments, argument);
        struct region region = memory_region_at(gpu->setup.memory, start);
        uint32_t end = region.start + region.size;
        uint64_t distance = address < start ? start - address : address - MIN(end, address);
        if (region.size && distance < least) {
            least = distance;
            nearest = (struct neighbour){start, end - start, argument->name};
        }
    }
    return nearest;
}

static struct neighbour neighbour_of(const struct gpu *gpu, enum lir_space space, uint32_t address)
{
    const struct dispatch *dispatch = gpu->job.dispatch;
    if (space == LIR_LOCAL)
        return (struct neighbour){
            LIR_LOCAL_BASE, (uint32_t)local_memory_used(dispatch->kernel, dispatch->arguments)};
    return space == LIR_PRIVATE
               ? (struct neighbour){LIR_PRIVATE_BASE, dispatch->kernel->program.private_size}
               : nearest_buffer(gpu, address);
}

static void describe_neighbour(struct neighbour near, const char *space, int64_t offset,
                               struct bytes *out)
{
    bytes_printf(out, ", which is byte %" PRId64 " of ", offset);
    if (near.argument)
        bytes_printf(out, "'%s'", near.argument);
    else
        bytes_printf(out, "the kernel's %s memory", space);
    bytes_printf(out, " (%u bytes)", near.size);
}

/* The only helper that faults on memory is printf. */
static void describe_access(const struct gpu *gpu, const struct lir_inst *inst,
                            const struct fault *fault, const struct finding *finding,
                            struct bytes *out)
{
    static const char *const VERBS[] = {[LIR_KIND_LOAD] = "read",
                                        [LIR_KIND_STORE] = "write",
                                        [LIR_KIND_ATOMIC] = "atomic update",
                                        [LIR_KIND_CALL] = "read by printf"};
    bool is_call = inst->op == LIR_call;
    const char *space = is_call ? "constant" : lir_space_names[inst->space];
    unsigned size = is_call ? 1 : lir_access_size(inst->op);
    if (finding->kind != FINDING_READ_ONLY)
        bytes_printf(out, "%s ", finding_kind_name(finding->kind));
    bytes_printf(out, "%s of %u byte%s at %s address 0x%08" PRIx64, VERBS[lir_kind_of(inst)], size,
                 PLURAL(size), space, finding->address);
    uint32_t within =
        fault->pointer ? memory_address(gpu->setup.memory, fault->base) : fault->address;
    struct neighbour near = neighbour_of(gpu, inst->space, within);
    if (finding->kind == FINDING_READ_ONLY)
        bytes_append_text(out, ", which is constant memory, or read-only to the host");
    else if (finding->address < NULL_REACH)
        bytes_append_text(out, ", through a null pointer");
    else if (near.size && within && !is_call)
        describe_neighbour(
            near, space,
            object_offset(&(struct finding_object){.start = pointer_in_kernel(gpu, near.start)},
                          finding->address),
            out);
}

static enum finding_kind kind_of_fault(const struct lir_program *program,
                                       const struct lir_inst *inst, enum fault_kind fault)
{
    if (fault == FAULT_HELPER)
        return program->calls.at[inst->imm].helper == HELPER_EXPECT_UNIFORM
                   ? FINDING_INTERNAL_ERROR
                   : FINDING_ILLEGAL_INSTRUCTION;
    return fault == FAULT_READ_ONLY    ? FINDING_READ_ONLY
           : fault == FAULT_MISALIGNED ? FINDING_MISALIGNED
                                       : FINDING_OUT_OF_BOUNDS;
}

/* The fault of a guard is that of the access which it stands before. */
static uint32_t faulting_op(const struct launch *launch)
{
    const struct lir_inst *insts = launch->code->layout.program->insts.at;
    uint32_t op = launch->outcome.faulting.inst;
    if (insts[op].op == LIR_guard_i32 || insts[op].op == LIR_guard_i64)
        while (!lir_is_access(&insts[op]) && lir_kind_of(&insts[op]) != LIR_KIND_CONTROL)
            op++;
    return op;
}

static struct accessor faulting_work_item(const struct launch *launch)
{
    const struct lir_program *program = launch->code->layout.program;
    struct warp_position at = launch->outcome.faulting;
    struct accessor accessor = {
        location_of_guest(program, lir_position(program, faulting_op(launch)))};
    locate_work_item(&launch->grid, at.group,
                     (uint64_t)at.warp * launch->code->layout.lanes + launch->outcome.fault.lane,
                     accessor.group, accessor.work_item);
    return accessor;
}

void generic_report_fault(struct gpu *gpu)
{
    const struct launch *launch = &generic_of(gpu)->launch;
    if (launch->outcome.ending != ENDED_BY_FAULT)
        return;
    const struct lir_program *program = launch->code->layout.program;
    const struct lir_inst *inst = &program->insts.at[faulting_op(launch)];
    const struct fault *fault = &launch->outcome.fault;
    struct finding finding = {.kind = kind_of_fault(program, inst, fault->kind),
                              .accessor = faulting_work_item(launch),
                              .address = fault->pointer ? fault->pointer
                                         : fault->address < NULL_REACH
                                             ? fault->address
                                             : pointer_in_kernel(gpu, fault->address)};
    struct bytes reason = {0};
    if (finding.kind == FINDING_ILLEGAL_INSTRUCTION)
        bytes_append_text(&reason, "reached a trap, or code whose behaviour is undefined");
    else if (finding.kind == FINDING_INTERNAL_ERROR)
        bytes_append_text(&reason, "a value that the divergence analysis called uniform is not");
    else
        describe_access(gpu, inst, fault, &finding, &reason);
    finding.reason = bytes_text(&reason);
    gpu_report(gpu, &finding);
    bytes_free(&reason);
}
