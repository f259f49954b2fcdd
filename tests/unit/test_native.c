/* Random programs do the same in both tiers, timeslice by timeslice, wherever native code takes
 * over. */
#include "support.h"

#include "engine/schedule/launch.h"

#include <fenv.h>

enum { EACH_CLASS = 4, BLOCKS = 9, TIMESLICES = 40, BYTES = 8 * GUEST_PAGE, PRIVATE_BYTES = 64 };

struct maker {
    struct lir_program program;
    lir_reg first[LIR_CLASS_COUNT]; /* of EACH_CLASS registers */
    lir_reg scratch[2], address, waiting, local_id;
    uint32_t global;
    bool is_partial;
};

static lir_reg add_input(struct maker *m, enum lir_class class, enum lir_input input,
                         uint64_t value)
{
    assert_true(ARRAY_PUSH(m->program.regs, (struct lir_reg_info){class, input, value}));
    return m->program.regs.count - 1;
}

static lir_reg number(struct maker *m, uint32_t value)
{
    return add_input(m, LIR_SCALAR32, LIR_CONSTANT, value);
}

static lir_reg any_constant(struct maker *m, enum lir_type type)
{
    static const uint64_t VALUES[] = {0,
                                      1,
                                      4,
                                      UINT64_MAX,
                                      0x3f800000,
                                      0x7f800000,
                                      0x7fa00001,
                                      0x7ff4000000000001,
                                      0x3ff0000000000000};
    uint64_t value = VALUES[random_below(COUNT_OF(VALUES))];
    enum lir_class class = lir_class_of(type, false);
    return add_input(m, class, LIR_CONSTANT, class == LIR_SCALAR32 ? (uint32_t)value : value);
}

static lir_reg any_result(const struct maker *m, enum lir_type type, bool vector)
{
    return m->first[lir_class_of(type, vector)] + random_below(EACH_CLASS);
}

static lir_reg any_operand(struct maker *m, enum lir_type type, bool may_be_vector)
{
    if (type == LIR_NONE)
        return 0;
    if (type == LIR_I32 && may_be_vector && !random_below(4))
        return m->local_id + random_below(3);
    return random_below(5) ? any_result(m, type, may_be_vector && random_below(4))
                           : any_constant(m, type);
}

static void emit(struct maker *m, struct lir_inst inst, uint32_t first, uint32_t second)
{
    inst.guest = 1 + random_below(2);
    add_inst(&m->program, inst, first, second);
}

/* For ops whose inactive lanes the tiers need not agree on. */
static void emit_merged(struct maker *m, struct lir_inst inst)
{
    lir_reg result = inst.result;
    bool is_wide = lir_reg_size(&m->program, result) == 8;
    if (m->is_partial && lir_is_vector(&m->program, result))
        inst.result = m->scratch[is_wide];
    emit(m, inst, 0, 0);
    if (inst.result != result)
        emit(m,
             (struct lir_inst){is_wide ? LIR_merge_i64 : LIR_merge_i32,
                               .result = result,
                               {add_input(m, LIR_MASK_REG, LIR_CONSTANT, UINT64_MAX), inst.result}},
             0, 0);
}

static enum lir_op any_op(const struct maker *m)
{
    /* The first few have forms of their own, and all but the last two raise just the flags that
     * they should. */
    static const enum lir_op COMMON[] = {
        LIR_mov_i32,    LIR_add_i32,    LIR_sub_i32,           LIR_mul_i32,   LIR_mad_i32,
        LIR_shl_i32,    LIR_mov_i64,    LIR_add_f32,           LIR_mul_f32,   LIR_div_f32,
        LIR_lt_f32,     LIR_eq_f32,     LIR_signaling_fma_f32, LIR_add_f64,   LIR_lt_i32,
        LIR_select_i32, LIR_merge_i32,  LIR_merge_i64,         LIR_first_i32, LIR_shuffle_i32,
        LIR_xor_mask,   LIR_merge_mask, LIR_f32_from_i32,      LIR_ballot,    LIR_div_i32,
        LIR_urem_i32};
    return m->program.keeps_flags || random_below(3)
               ? COMMON[random_below(COUNT_OF(COMMON) - (m->program.keeps_flags ? 2 : 0))]
               : random_below(LIR_load_8);
}

static void add_computing(struct maker *m)
{
    struct lir_inst inst = {(uint16_t)any_op(m)};
    const struct lir_op_info *info = &lir_ops[inst.op];
    bool gives_scalar = info->kind == LIR_KIND_FIRST || info->kind == LIR_KIND_BALLOT;
    bool vector = info->kind == LIR_KIND_COMPUTE ? random_below(5) : !gives_scalar;
    inst.result = any_result(m, info->result, vector);
    for (unsigned i = 0; i < 3; i++)
        inst.operand[i] = any_operand(m, info->operand[i], vector);
    if (info->kind == LIR_KIND_FIRST || info->kind == LIR_KIND_SHUFFLE)
        inst.operand[0] = any_result(m, info->operand[0], true);
    inst.invert = (info->kind == LIR_KIND_MERGE || inst.op == LIR_ballot) && random_below(2);
    if (info->kind == LIR_KIND_COMPUTE && info->operand[0] == LIR_MASK)
        emit_merged(m, inst);
    else
        emit(m, inst, 0, 0);
}

/* Mostly within memory. */
static lir_reg any_address(struct maker *m, enum lir_space space, unsigned size)
{
    const uint32_t starts[] = {m->global + BYTES / 2, LIR_LOCAL_BASE + BYTES / 2, LIR_PRIVATE_BASE};
    const uint32_t strides[] = {0, size, size, -size, 3 * size / 2, 16 * size};
    lir_reg base = number(m, starts[space]), to = m->address;
    if (!random_below(4))
        return base;
    if (space == LIR_PRIVATE || !random_below(3)) {
        uint32_t span = random_below(200) ? PRIVATE_BYTES / 2 - 1 : UINT32_MAX;
        emit(m,
             (struct lir_inst){LIR_and_i32,
                               .result = to,
                               {any_operand(m, LIR_I32, true), number(m, span & -size)}},
             0, 0);
        emit(m, (struct lir_inst){LIR_add_i32, .result = to, {to, base}}, 0, 0);
        return to;
    }
    for (lir_reg axis = 0; axis < 2; axis++, base = to) {
        lir_reg stride = number(m, strides[random_below(COUNT_OF(strides) - !axis)]);
        emit(m, (struct lir_inst){LIR_mad_i32, .result = to, {m->local_id + axis, stride, base}}, 0,
             0);
    }
    return to;
}

static void add_access(struct maker *m)
{
    struct lir_inst inst = {(uint16_t)(LIR_load_8 + random_below(LIR_fence - LIR_load_8))};
    const struct lir_op_info *info = &lir_ops[inst.op];
    bool is_atomic = info->kind == LIR_KIND_ATOMIC;
    inst.space = (uint8_t)random_below(is_atomic ? LIR_PRIVATE : LIR_SPACE_COUNT);
    inst.imm = random_below(is_atomic ? LIR_ATOMIC_COUNT : 9);
    unsigned size = lir_access_size(inst.op),
             count = is_atomic || size == 8 ? 1 : 1U << random_below(3);
    inst.operand[0] = any_address(m, inst.space, size * count);
    for (; count > 0; count--, inst.imm += size) {
        for (unsigned i = 1; i < 3; i++)
            inst.operand[i] = any_operand(m, info->operand[i], true);
        if (info->result)
            inst.result = any_result(m, info->result,
                                     is_atomic || inst.space == LIR_PRIVATE ||
                                         lir_is_vector(&m->program, inst.operand[0]));
        emit_merged(m, inst);
    }
}

static bool add_to_second(void *context, const struct lir_call *call, struct timeslice *timeslice)
{
    (void)context;
    const lir_reg *regs = timeslice->layout->program->call_operands.at + call->first;
    EACH_LANE (lane, timeslice->warp->mask)
        timeslice_write(timeslice, regs[1], lane,
                        timeslice_read(timeslice, regs[0], lane) +
                            timeslice_read(timeslice, regs[1], lane));
    return true;
}

static void add_call(struct maker *m)
{
    struct lir_program *program = &m->program;
    lir_reg read = any_operand(m, LIR_I32, true), written = any_result(m, LIR_I32, true);
    emit(m, (struct lir_inst){LIR_call, .imm = program->calls.count}, 0, 0);
    assert_true(
        ARRAY_PUSH(program->calls, (struct lir_call){0, program->call_operands.count, 1, 1}));
    assert_true(ARRAY_PUSH(program->call_operands, read));
    assert_true(ARRAY_PUSH(program->call_operands, written));
}

/* Ids near the ends of their range, against a scalar that is near them. */
static void add_ramp_comparison(struct maker *m)
{
    const uint32_t starts[] = {0, INT32_MAX - 5, UINT32_MAX - 5};
    uint32_t start = starts[random_below(3)] + random_below(8), side = random_below(2);
    emit(m,
         (struct lir_inst){
             LIR_add_i32, .result = m->address, {m->local_id + random_below(2), number(m, start)}},
         0, 0);
    struct lir_inst inst = {(uint16_t)(LIR_eq_i32 + random_below(6)),
                            .result = any_result(m, LIR_MASK, false)};
    inst.operand[side] = m->address;
    inst.operand[!side] = number(m, start + random_below(24) - 4);
    emit(m, inst, 0, 0);
}

static void add_ops(struct maker *m)
{
    for (uint32_t left = random_below(12); left > 0; left--)
        (!random_below(12) ? add_ramp_comparison
         : random_below(4) ? add_computing
         : random_below(6) ? add_access
                           : add_call)(m);
}

/* Four blocks: some lanes run the second, and the last leads on in any way. */
static void add_blocks(struct maker *m, uint32_t index)
{
    static const enum lir_op ENDS[] = {LIR_jump, LIR_branch, LIR_branch, LIR_barrier};
    add_ops(m);
    emit(m, (struct lir_inst){LIR_split, .result = m->waiting, {any_result(m, LIR_MASK, false)}},
         index + 1, index + 2);
    m->is_partial = true;
    add_ops(m);
    emit(m, (struct lir_inst){LIR_jump}, index + 2, 0);
    m->is_partial = false;
    emit(m, (struct lir_inst){LIR_join, .result = m->waiting}, index + 3, BLOCKS * 4 + 1);
    add_ops(m);
    struct lir_inst end = {(uint16_t)ENDS[random_below(COUNT_OF(ENDS))]};
    if (end.op != LIR_branch) {
        emit(m, end, index + 4, 0);
        return;
    }
    /* A count that is a multiple of 4 ends each loop now and then. */
    lir_reg count = m->waiting + 1, rest = count + 1, test = rest + 1;
    emit(m, (struct lir_inst){LIR_add_i32, .result = count, {count, number(m, 1)}}, 0, 0);
    emit(m, (struct lir_inst){LIR_and_i32, .result = rest, {count, number(m, 3)}}, 0, 0);
    emit(m, (struct lir_inst){LIR_ne_i32, .result = test, {rest, number(m, 0)}}, 0, 0);
    end.operand[0] = test;
    emit(m, end, random_below(2) ? index : random_below(BLOCKS) * 4, index + 4);
}

/* At the end, every register goes to a helper, which makes it whole in the frame. */
static void add_ending(struct maker *m)
{
    struct lir_program *program = &m->program;
    struct lir_call call = {0, program->call_operands.count, m->scratch[0]};
    assert_true(ARRAY_PUSH(program->call_operands, 1));
    for (lir_reg reg = 1; reg < m->scratch[0]; reg++)
        assert_true(ARRAY_PUSH(program->call_operands, reg));
    add_last_inst(program, (struct lir_inst){LIR_call, .imm = program->calls.count});
    assert_true(ARRAY_PUSH(program->calls, call));
    add_inst(program, (struct lir_inst){LIR_exit}, 0, 0);
}

static void make_program(struct maker *m, uint32_t global)
{
    *m = (struct maker){empty_program(), .global = global};
    for (enum lir_class class = 0; class < LIR_CLASS_COUNT; class ++) {
        m->first[class] = m->program.regs.count;
        for (unsigned i = 0; i < EACH_CLASS; i++)
            add_input(m, class, LIR_NOT_INPUT, 0);
    }
    m->scratch[0] = add_reg(&m->program, LIR_I32, true);
    m->scratch[1] = add_reg(&m->program, LIR_I64, true);
    m->address = add_reg(&m->program, LIR_I32, true);
    m->local_id = m->program.regs.count;
    for (unsigned axis = 0; axis < 3; axis++)
        add_input(m, LIR_VECTOR32, LIR_LOCAL_ID, axis);
    m->waiting = add_reg(&m->program, LIR_MASK, false);
    add_reg(&m->program, LIR_I32, false);
    add_reg(&m->program, LIR_I32, false);
    add_reg(&m->program, LIR_MASK, false);
    for (int guest = 0; guest < 2; guest++)
        assert_true(ARRAY_PUSH(m->program.guests, (struct lir_guest){0}));
    m->program.private_size = PRIVATE_BYTES;
    m->program.machine_regs = random_below(3) ? 0 : m->scratch[0];
    m->program.keeps_flags = m->program.machine_regs && random_below(2);
    for (uint32_t i = 0; i < BLOCKS; i++)
        add_blocks(m, i * 4);
    add_ending(m);
}

/* All that one tier can change. */
struct side {
    struct rig rig;
    struct memory memory;
    uint8_t local[BYTES], private[PRIVATE_BYTES * LIR_MAX_LANES];
    int flags;
};

static void set_inputs(struct rig *rig, const struct maker *m, unsigned row)
{
    const struct lir_program *program = &m->program;
    for (lir_reg reg = 1; reg < program->regs.count; reg++) {
        struct lir_reg_info info = program->regs.at[reg];
        if (info.input == LIR_CONSTANT || reg == m->waiting)
            memcpy(rig->warp.frame + rig->code.layout.offset[reg], &info.value, 8);
        for (unsigned lane = 0; info.input == LIR_LOCAL_ID && lane < rig->code.layout.width; lane++)
            timeslice_write(&rig->timeslice, reg, lane,
                            info.value == 0   ? lane % row
                            : info.value == 1 ? 2 + lane / row
                                              : 5);
    }
}

static void start_sides(struct side *sides, const struct maker *m, unsigned row)
{
    uint32_t frame_size = sides->rig.code.layout.size;
    fill_randomly(sides->rig.warp.frame, frame_size);
    fill_randomly(sides->memory.base + m->global, BYTES);
    fill_randomly(sides->local, sizeof sides->local);
    fill_randomly(sides->private, sizeof sides->private);
    set_inputs(&sides->rig, m, row);
    memcpy(sides[1].rig.warp.frame, sides->rig.warp.frame, frame_size);
    memcpy(sides[1].memory.base + m->global, sides->memory.base + m->global, BYTES);
    memcpy(sides[1].local, sides->local, sizeof sides->local);
    memcpy(sides[1].private, sides->private, sizeof sides->private);
    for (struct side *side = sides; side < sides + 2; side++) {
        struct rig *rig = &side->rig;
        rig->warp = (struct warp){rig->warp.frame, .mask = low_bits(rig->code.layout.lanes)};
        rig->timeslice = (struct timeslice){.pages = side->memory.pages,
                                            side->local,
                                            side->private,
                                            BYTES,
                                            PRIVATE_BYTES,
                                            .warp = &rig->warp,
                                            .helpers = {{add_to_second}}};
        timeslice_enter(&rig->timeslice, &rig->code);
    }
}

static void take_timeslice(struct side *side, struct tier *tier, int64_t fuel)
{
    side->rig.timeslice.fuel = fuel;
    feclearexcept(FE_ALL_EXCEPT);
    if (tier)
        tier_run(tier, &side->rig.timeslice);
    else
        interp_run(&side->rig.timeslice);
    side->flags = fetestexcept(FE_ALL_EXCEPT);
}

static void compare_sides(const struct side *sides, const struct maker *m)
{
    const struct rig *a = &sides[0].rig, *b = &sides[1].rig;
    assert_int_equal(a->warp.stop, b->warp.stop);
    assert_int_equal(a->warp.last_inst, b->warp.last_inst);
    assert_int_equal(a->warp.mask, b->warp.mask);
    assert_int_equal(a->timeslice.fuel, b->timeslice.fuel);
    assert_int_equal(a->timeslice.lane_instructions, b->timeslice.lane_instructions);
    assert_int_equal(a->timeslice.atomic_operations, b->timeslice.atomic_operations);
    assert_memory_equal(&a->timeslice.fault, &b->timeslice.fault, sizeof a->timeslice.fault);
    assert_memory_equal(sides[0].memory.base + m->global, sides[1].memory.base + m->global, BYTES);
    assert_memory_equal(sides[0].local, sides[1].local, sizeof sides->local);
    assert_memory_equal(sides[0].private, sides[1].private, sizeof sides->private);
    if (m->program.keeps_flags)
        assert_int_equal(sides[0].flags, sides[1].flags);
    if (a->warp.stop == STOP_FAULT)
        return;
    assert_int_equal(a->warp.next_inst, b->warp.next_inst);
    lir_reg end = a->warp.stop == STOP_EXIT ? m->scratch[0] : m->program.machine_regs;
    for (lir_reg reg = 1; reg < end; reg++)
        for (unsigned lane = 0; lane < a->code.layout.lanes; lane++)
            if (timeslice_read(&a->timeslice, reg, lane) !=
                timeslice_read(&b->timeslice, reg, lane))
                fail_msg("lane %u of register %u differs after op %u", lane, reg,
                         a->warp.last_inst);
}

/* Returns how many runs have reached the end. */
static unsigned compare_runs(struct side *sides, const struct maker *m, struct tier *tier)
{
    unsigned ended = 0;
    for (unsigned first_native = 0; first_native < TIMESLICES / 2; first_native++) {
        start_sides(sides, m, tier->row ? tier->row : 3);
        for (unsigned timeslice = 0; timeslice < TIMESLICES && sides->rig.warp.stop < STOP_EXIT;
             timeslice++) {
            int64_t fuel = 1 + random_below(200);
            take_timeslice(&sides[0], NULL, fuel);
            take_timeslice(&sides[1], timeslice >= first_native / 2 ? tier : NULL, fuel);
            compare_sides(sides, m);
        }
        ended += sides->rig.warp.stop == STOP_EXIT;
    }
    return ended;
}

static void fail_because(const char *why)
{
    fail_msg("%s", why);
}

static unsigned try_program(struct side *sides, uint32_t global)
{
    struct maker m;
    make_program(&m, global);
    unsigned lanes = 4U << random_below(5), row = lanes >> random_below(3) >> random_below(2);
    enum host_isa isa = random_below(3) ? host_isa_best() : random_below(host_isa_best() + 1);
    for (int i = 0; i < 2; i++)
        rig_open(&sides[i].rig, &m.program, lanes, isa);
    struct native *native = native_open(
        ENGINE_NATIVE,
        &(struct native_tools){
            {CLANG_PATH}, {""}, isa, random_below(2) ? PIECE_OPS : 30 + random_below(90)},
        fail_because);
    struct tier tier;
    tier_open(&tier, native, &sides[1].rig.code, row > 1 ? row : 0);
    assert_non_null(tier.function);
    unsigned ended = compare_runs(sides, &m, &tier);
    tier_close(&tier);
    native_close(native);
    for (int i = 0; i < 2; i++)
        rig_close(&sides[i].rig);
    lir_free(&m.program);
    return ended;
}

/* Only programs that reach their end count, and most do. The variable PROGRAMS asks for more. */
TEST(the_tiers_agree)
{
    static struct side sides[2];
    uint32_t global = 0;
    for (int i = 0; i < 2; i++) {
        assert_true(memory_open(&sides[i].memory, &(struct diag){0}));
        global = memory_allocate(&sides[i].memory, BYTES, true);
    }
    const char *wanted = getenv("PROGRAMS");
    unsigned long programs = wanted ? strtoul(wanted, NULL, 10) : 4;
    for (unsigned long tried = 0, ended = 0; ended < programs; tried++) {
        assert_true(tried < 20 + 5 * programs);
        ended += try_program(sides, global) > 0;
    }
    for (int i = 0; i < 2; i++)
        memory_close(&sides[i].memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_tiers_agree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
