#include "target/generic/timing/counting.h"

#define BOTH(name) LIR_##name##32 : case LIR_##name##64

static enum op_class class_of_computation(enum lir_op op)
{
    const struct lir_op_info *info = &lir_ops[op];
    bool reads_float = info->operand[0] == LIR_F32 || info->operand[0] == LIR_F64;
    bool gives_float = info->result == LIR_F32 || info->result == LIR_F64;
    switch (op) {
    case BOTH(mul_i):
    case BOTH(mad_i): return CLASS_MULTIPLY;
    case BOTH(div_i):
    case BOTH(udiv_i):
    case BOTH(rem_i):
    case BOTH(urem_i): return CLASS_DIVIDE;
    case BOTH(div_f): return CLASS_FLOAT_DIVIDE;
    case BOTH(sqrt_f): return CLASS_ROOT;
    case BOTH(min_f):
    case BOTH(max_f): return CLASS_COMPARE;
    default:
        return !reads_float && !gives_float ? CLASS_INTEGER
               : info->result == LIR_MASK   ? CLASS_COMPARE
               : info->operand[1]           ? CLASS_FLOAT
                                            : CLASS_CONVERT;
    }
}

/* Compilers divide by a constant with a multiplication. */
static enum op_class class_of(const struct lir_program *program, const struct lir_inst *inst)
{
    enum lir_kind kind = lir_kind_of(inst);
    if (!inst->guest)
        return CLASS_FORWARD;
    if (kind == LIR_KIND_COMPUTE) {
        enum op_class class = class_of_computation(inst->op);
        return class == CLASS_DIVIDE && program->regs.at[inst->operand[1]].input == LIR_CONSTANT
                   ? CLASS_MULTIPLY
                   : class;
    }
    if (kind == LIR_KIND_LOAD || kind == LIR_KIND_STORE)
        return inst->space == LIR_PRIVATE ? CLASS_PRIVATE
               : kind == LIR_KIND_LOAD    ? CLASS_LOAD
                                          : CLASS_STORE;
    if (kind == LIR_KIND_CONTROL)
        return inst->op == LIR_barrier ? CLASS_BARRIER
               : inst->op == LIR_exit  ? CLASS_JOIN
                                       : CLASS_BRANCH;
    return kind == LIR_KIND_ATOMIC  ? CLASS_ATOMIC
           : kind == LIR_KIND_FENCE ? CLASS_FENCE
                                    : CLASS_INTEGER;
}

static struct timed_op op_for(const struct lir_program *program, const struct lir_inst *inst)
{
    enum op_class class = class_of(program, inst);
    return (struct timed_op){
        .result = lir_kind_of(inst) == LIR_KIND_CONTROL ? 0 : inst->result,
        .operands = {inst->operand[0], inst->operand[1], inst->operand[2],
                     lir_kind_of(inst) == LIR_KIND_MERGE ? inst->result : 0},
        .class = (uint8_t)class,
        .flops = class_flops(class, lir_ops[inst->op].operand[2] != LIR_NONE),
    };
}

static bool is_image_access(const struct kernel_info *info, const struct lir_inst *inst)
{
    if (inst->op != LIR_call)
        return false;
    if (info->guest_code)
        return inst->guest && info->guest_code->work(info, inst->guest).is_lookup;
    const struct lir_call *call = &info->program.calls.at[inst->imm];
    return (call->helper == HELPER_READ_IMAGE || call->helper == HELPER_WRITE_IMAGE) &&
           call->reads + call->writes == IMAGE_OPERAND_COUNT;
}

/* It waits for the last four of its operands: a read's point, or a write's colour. */
static struct timed_op op_for_image(const struct lir_program *program, const struct lir_inst *inst)
{
    const struct lir_call *call = &program->calls.at[inst->imm];
    struct timed_op op = {.result = call->writes ? program->regs.count + inst->imm : 0,
                          .class = call->writes ? CLASS_TEXTURE : CLASS_STORE};
    memcpy(op.operands,
           program->call_operands.at + call->first + call->reads - COUNT_OF(op.operands),
           sizeof op.operands);
    return op;
}

/* An op has one result, so the users of a colour's parts are made to wait for that. `source` starts
 * as zeros, and has what stands for each register. */
static void find_ops(struct timed_kernel *kernel, uint32_t *source)
{
    const struct lir_program *program = &kernel->info->program;
    for (uint32_t i = 0; i < program->insts.count; i++) {
        const struct lir_inst *inst = &program->insts.at[i];
        struct timed_op *op = &kernel->ops[i];
        *op = (is_image_access(kernel->info, inst) ? op_for_image : op_for)(program, inst);
        for (uint32_t *reg = op->operands; reg < op->operands + COUNT_OF(op->operands); reg++)
            *reg = source[*reg] ? source[*reg] : *reg;
        source[inst->result] = 0;
        const struct lir_call *call =
            op->class == CLASS_TEXTURE ? &program->calls.at[inst->imm] : NULL;
        for (uint32_t part = 0; call && part < call->writes; part++)
            source[program->call_operands.at[call->first + call->reads + part]] = op->result;
    }
}

/* The first op after `first` that is not part of the same access. */
static uint32_t access_end(const struct lir_program *program, uint32_t first)
{
    const struct lir_inst *insts = program->insts.at, *head = &insts[first];
    uint32_t end = first + 1;
    while (lir_kind_of(head) != LIR_KIND_ATOMIC && insts[end].guest == head->guest &&
           lir_kind_of(&insts[end]) == lir_kind_of(head) &&
           insts[end].operand[0] == head->operand[0] &&
           insts[end].imm - head->imm + UINT64_C(8) <= LONGEST_ACCESS)
        end++;
    return end;
}

/* The parts of a vector are one access. Its first op stands for it, and the others only pass its
 * result on; so a store waits for its first part alone. */
static uint32_t gather_access(struct timed_kernel *kernel, uint32_t first)
{
    const struct lir_inst *insts = kernel->info->program.insts.at;
    uint32_t end = access_end(&kernel->info->program, first);
    struct slice *slice = &kernel->slices[first];
    slice->offset = lir_kind_of(&insts[first]) == LIR_KIND_ATOMIC ? 0 : insts[first].imm;
    slice->bytes = insts[end - 1].imm - insts[first].imm + lir_access_size(insts[end - 1].op);
    for (struct timed_op *op = kernel->ops + first + 1; op < kernel->ops + end; op++)
        *op = (struct timed_op){
            op->instruction, op->result, {kernel->ops[first].result}, CLASS_FORWARD};
    return end;
}

static void cut_block(struct timed_kernel *kernel, const struct lir_block *block)
{
    const struct lir_program *program = &kernel->info->program;
    uint32_t last_guest = 0, gathered = 0;
    struct slice *slice = &kernel->slices[block->first];
    interp_pause_at(&kernel->code, block->first);
    for (uint32_t i = block->first; i < block->first + block->count; i++) {
        if (is_image_access(kernel->info, &program->insts.at[i])) {
            slice = &kernel->slices[i];
            slice->accesses_image = true;
            interp_pause_at(&kernel->code, i);
        } else if (i >= gathered && class_has_addresses(kernel->ops[i].class)) {
            slice = &kernel->slices[i];
            gathered = gather_access(kernel, i);
            interp_pause_at(&kernel->code, i);
        }
        slice->guests += lir_starts_guest(&program->insts.at[i], &last_guest);
        slice->end = i + 1;
    }
    const struct lir_inst *last = lir_terminator(program, block);
    slice->ends_in_branch = last->guest && (last->op == LIR_branch || last->op == LIR_split);
    if (kernel->profile.machine.unroll > 1)
        slice->loop_control = (uint8_t)loop_control_ops(kernel, block);
}

/* Leaves an op only the operands that may be late, at the front. The others are inputs, or an
 * earlier op of the block has waited for them, which `awaited_in` notes by register. */
static void drop_timely_operands(struct timed_kernel *kernel, const struct lir_block *block,
                                 const struct lir_block **awaited_in)
{
    const struct lir_program *program = &kernel->info->program;
    for (struct timed_op *op = kernel->ops + block->first;
         op < kernel->ops + block->first + block->count; op++) {
        uint32_t late[COUNT_OF(op->operands)] = {0}, count = 0;
        for (uint32_t *reg = op->operands; reg < op->operands + COUNT_OF(op->operands); reg++) {
            bool is_input = *reg < program->regs.count && program->regs.at[*reg].input;
            if (*reg && !is_input && awaited_in[*reg] != block)
                late[count++] = *reg;
            if (op->class != CLASS_FORWARD)
                awaited_in[*reg] = block;
        }
        memcpy(op->operands, late, sizeof late);
        awaited_in[op->result] = NULL;
    }
}

static struct purpose purpose_of(const struct lir_program *program, const struct lir_inst *inst)
{
    const struct lir_guest *guest = &program->guests.at[inst->guest];
    struct purpose purpose = {guest->builtin, guest->indexes, guest->is_native, guest->in_doubles};
    for (unsigned i = 0; !guest->builtin && i < COUNT_OF(inst->operand); i++) {
        const struct lir_reg_info *reg = &program->regs.at[inst->operand[i]];
        double value;
        memcpy(&value, &reg->value, sizeof value);
        if (lir_ops[inst->op].operand[i] == LIR_F64 && reg->input == LIR_CONSTANT &&
            purpose.constant == 0)
            purpose.constant = (float)value;
    }
    return purpose;
}

/* An instruction counts as the slowest kind among its ops. */
static void describe_guest(struct timed_kernel *kernel, const struct lir_block *block,
                           uint32_t first, const struct source *source)
{
    const struct lir_program *program = &kernel->info->program;
    const struct lir_inst *insts = program->insts.at;
    const struct lir_guest *place = lir_position(program, first);
    struct description description = {first, .line = place->line,
                                      .file = program->strings.at + place->file,
                                      .purpose = purpose_of(program, &insts[first])};
    struct bytes text = {0};
    const struct guest_code *guest_code = kernel->info->guest_code;
    if (guest_code) {
        guest_code->print(kernel->info, insts[first].guest, &text);
        description.phases = guest_code->work(kernel->info, insts[first].guest).phases;
    } else {
        lir_print_guest(program, first, "\n", &text);
    }
    uint32_t last_guest = insts[first].guest;
    bool has_issued = false;
    for (uint32_t i = first;
         i < block->first + block->count && !lir_starts_guest(&insts[i], &last_guest); i++) {
        kernel->ops[i].instruction = kernel->profile.instructions.count;
        if (!insts[i].guest)
            continue;
        kernel->ops[i].continues = has_issued;
        has_issued |= kernel->ops[i].class != CLASS_FORWARD;
        description.mix = MAX(description.mix, class_mixes[kernel->ops[i].class]);
    }
    description.text = bytes_text(&text);
    attach_source(&kernel->profile, description.file, source);
    profile_add(&kernel->profile, &description);
    bytes_free(&text);
}

static void note_widths(struct timed_kernel *kernel, const struct lir_block *block)
{
    for (uint32_t i = block->first; i < block->first + block->count; i++)
        if (kernel->slices[i].bytes && !kernel->profile.has_failed)
            kernel->profile.instructions.at[kernel->ops[i].instruction].purpose.bytes =
                kernel->slices[i].bytes;
}

static bool prepare(struct timed_kernel *kernel, const struct source *source)
{
    const struct lir_program *program = &kernel->info->program;
    uint32_t *sources = calloc(program->regs.count, sizeof *sources);
    if (!sources)
        return false;
    find_ops(kernel, sources);
    free(sources);
    const struct lir_block **awaited_in = calloc(timed_registers(program), sizeof *awaited_in);
    if (!awaited_in)
        return false;
    group_ops(kernel);
    EACH (block, program->blocks) {
        uint32_t last_guest = 0;
        for (uint32_t i = block->first; i < block->first + block->count; i++)
            if (lir_starts_guest(&program->insts.at[i], &last_guest))
                describe_guest(kernel, block, i, source);
        cut_block(kernel, block);
        note_widths(kernel, block);
        drop_timely_operands(kernel, block, awaited_in);
    }
    free(awaited_in);
    return !kernel->profile.has_failed;
}

struct timed_kernel *timed_kernel_open(const struct gpu *gpu)
{
    const struct kernel_info *info = gpu->job.dispatch->kernel;
    const struct machine *machine = gpu->setup.machine;
    const struct lir_program *program = &info->program;
    struct timed_kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel)
        return NULL;
    kernel->info = info;
    kernel->ops = calloc(program->insts.count, sizeof *kernel->ops);
    kernel->slices = calloc(program->insts.count, sizeof *kernel->slices);
    if (kernel->ops && kernel->slices &&
        profile_open(&kernel->profile, info->title, gpu->setup.isa, machine) &&
        interp_decode(&kernel->code, program, machine->lanes, gpu->setup.host_isa) &&
        interp_allow_pauses(&kernel->code) && prepare(kernel, &gpu->job.source))
        return kernel;
    timed_kernel_close(kernel);
    return NULL;
}

void timed_kernel_close(struct timed_kernel *kernel)
{
    if (!kernel)
        return;
    counting_close(kernel->counted);
    profile_close(&kernel->profile);
    interp_free(&kernel->code);
    free(kernel->ops);
    free(kernel->slices);
    free(kernel);
}

void timed_kernel_count(struct timed_kernel *kernel)
{
    const struct lir_program *program = &kernel->info->program;
    struct slice *slice = kernel->slices;
    for (uint32_t i = 0; i < program->insts.count; i++) {
        const struct timed_op *op = &kernel->ops[i];
        slice = i == slice->end ? &kernel->slices[i] : slice;
        if (slice->runs && program->insts.at[i].guest) {
            struct instruction *instruction = &kernel->profile.instructions.at[op->instruction];
            uint64_t *count = instruction->stats.count;
            count[COUNT_flops] += slice->lanes * op->flops;
            if (instruction->key == i) {
                count[COUNT_warp_instructions] += slice->runs;
                count[COUNT_lane_instructions] += slice->lanes;
                count[COUNT_private_requests] += op->class == CLASS_PRIVATE ? slice->runs : 0;
            }
        }
        if (i + 1 == slice->end)
            slice->runs = slice->lanes = 0;
    }
}

/* Its stores are as wide as the coalescer's loads, which would otherwise stall. */
WIDE_IF_POSSIBLE
static void add_offset(uint32_t *addresses, const uint32_t *bases, bool is_vector, uint32_t offset,
                       uint32_t width)
{
    typedef uint32_t octet __attribute__((ext_vector_type(8), aligned(4)));
    if (UNLIKELY(is_vector && width < 8)) {
        for (uint32_t lane = 0; lane < width; lane++)
            addresses[lane] = bases[lane] + offset;
        return;
    }
    for (uint32_t lane = 0; lane < width; lane += 8)
        *(octet *)&addresses[lane] =
            (is_vector ? *(const octet *)&bases[lane] : (octet)*bases) + offset;
}

void access_at(const struct timed_kernel *kernel, uint32_t op, const struct warp *warp,
               struct warp_access *access)
{
    const struct layout *layout = &kernel->code.layout;
    const struct lir_inst *inst = &layout->program->insts.at[op];
    const uint32_t *bases = (const void *)register_lane(layout, warp->frame, inst->operand[0], 0);
    access->lanes = warp->mask;
    access->bytes = kernel->slices[op].bytes;
    access->is_local = inst->space == LIR_LOCAL;
    add_offset(access->addresses, bases, lir_is_vector(layout->program, inst->operand[0]),
               kernel->slices[op].offset - (access->is_local ? LIR_LOCAL_BASE : 0), layout->width);
}
