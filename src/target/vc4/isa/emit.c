/* How an instruction reads its operands, and where its results go. */
#include "target/vc4/isa/emit.h"

static lir_reg register_at(enum vc4_file file, unsigned address)
{
    return REG_FILES + file * FILE_SIZE + address;
}

static unsigned latch_bit(unsigned latch)
{
    return 1U << (FLAG_COUNT + latch);
}

static enum vc4_mux mux_of(enum vc4_file file)
{
    return file == FILE_A ? MUX_A : MUX_B;
}

static bool is_at_work(union vc4_inst inst, enum vc4_unit unit)
{
    return vc4_alu(inst, unit).address != WRITE_NOTHING || (inst.sf && vc4_flag_unit(inst) == unit);
}

static bool reads_file(union vc4_inst inst, enum vc4_file file)
{
    return vc4_is_alu(inst) && (vc4_read_address(inst, file) != READ_NOTHING ||
                                (file == FILE_B && inst.sig == SIGNAL_small_immediate));
}

static lir_reg uniform_ahead(struct vc4_emitter *e)
{
    if (!e->uniforms_ahead) {
        vc4_op_into(e, LIR_load_32, REG_UNIFORMS_AHEAD,
                    vc4_op(e, LIR_mad_i32, REG_LANE, WORD(sizeof(uint32_t)), REG_UNIFORMS), 0);
        e->uniforms_ahead = VC4_LANES;
    }
    return OP2(shuffle_i32, REG_UNIFORMS_AHEAD, WORD(VC4_LANES - e->uniforms_ahead--));
}

static lir_reg next_uniform(struct vc4_emitter *e)
{
    lir_reg value = e->reads_ahead ? uniform_ahead(e) : OP1(load_32, REG_UNIFORMS);
    vc4_op_into(e, LIR_add_i32, REG_UNIFORMS, REG_UNIFORMS, WORD(sizeof(uint32_t)));
    return value;
}

/* DMA is done as soon as it starts. Where there is nothing else, a file gives its number. */
static lir_reg read_file(struct vc4_emitter *e, union vc4_inst inst, enum vc4_file file)
{
    unsigned address = vc4_read_address(inst, file);
    if (file == FILE_B && inst.sig == SIGNAL_small_immediate)
        return WORD(vc4_small_immediate(inst.raddr_b));
    switch (address) {
    case 0 ... FILE_SIZE - 1: return register_at(file, address);
    case READ_UNIFORM: return next_uniform(e);
    case READ_NOTHING:
        return vc4_either_takes(inst, mux_of(file))
                   ? OP2(shuffle_i32, REG_LATCHES + file, OP2(or_i32, REG_LANE, WORD(12)))
                   : 0;
    case READ_VPM: return vc4_call(e, HELP_READ_VPM, 0, 0, 0);
    case READ_DMA_BUSY:
    case READ_DMA_WAIT: vc4_call(e, HELP_AWAIT_DMA, file, 0, 0); return WORD(0);
    case READ_MUTEX: vc4_call(e, HELP_REQUEST, MUTEX + ACQUIRE, 0, 0); break;
    default: break;
    }
    return file == FILE_A ? REG_LANE : REG_QPU;
}

static bool gives_floats_to(union vc4_inst inst, enum vc4_unit unit, enum vc4_mux mux)
{
    return vc4_takes(inst, unit, mux) && vc4_ops[vc4_alu(inst, unit).op].takes_floats;
}

/* A queue that both files read gives one value. */
static void read_inputs(struct vc4_emitter *e, union vc4_inst inst, unsigned wanted,
                        lir_reg inputs[MUX_B + 1])
{
    for (unsigned mux = 0; mux <= MUX_R5; mux++)
        inputs[mux] = REG_R0 + mux;
    unsigned address = vc4_read_address(inst, FILE_B);
    inputs[MUX_A] = read_file(e, inst, FILE_A);
    inputs[MUX_B] = address == inst.raddr_a && (address == READ_UNIFORM || address == READ_VPM)
                        ? inputs[MUX_A]
                        : read_file(e, inst, FILE_B);
    for (enum vc4_file file = FILE_A; file <= FILE_B; file++)
        if (wanted & latch_bit(file) && reads_file(inst, file))
            vc4_op_into(e, LIR_mov_i32, REG_LATCHES + file, inputs[mux_of(file)], 0);
    enum vc4_mux packed = inst.pm ? MUX_R4 : MUX_A;
    if (inst.unpack && vc4_either_takes(inst, packed))
        inputs[packed] = vc4_emit_unpack(e, inputs[packed], inst.unpack,
                                         inst.pm || gives_floats_to(inst, VC4_ADD, packed) ||
                                             gives_floats_to(inst, VC4_MUL, packed));
}

/* Only r0 to r3 turn over all lanes, and other operands within their quads. */
static lir_reg rotate(struct vc4_emitter *e, union vc4_inst inst, enum vc4_mux mux, lir_reg value)
{
    if (!lir_is_vector(e->program, value))
        return value;
    lir_reg count = inst.raddr_b == ROTATE_BY_R5 ? OP2(shuffle_i32, REG_R5, WORD(0))
                                                 : WORD(inst.raddr_b - ROTATE_BY_R5);
    lir_reg from = OP2(sub_i32, REG_LANE, count);
    if (mux >= MUX_R4)
        from = OP2(or_i32, OP2(and_i32, from, WORD(3)), OP2(and_i32, REG_LANE, WORD(~3)));
    return OP2(shuffle_i32, value, from);
}

static struct vc4_work run_unit(struct vc4_emitter *e, union vc4_inst inst, enum vc4_unit unit,
                                const lir_reg inputs[MUX_B + 1])
{
    struct vc4_work w = {vc4_alu(inst, unit)};
    const enum vc4_mux *mux = w.alu.mux;
    unsigned operands = vc4_ops[w.alu.op].operands;
    w.a = operands > 0 ? inputs[mux[0]] : 0;
    w.b = operands > 1 ? inputs[mux[1]] : 0;
    if (unit == VC4_MUL && operands && vc4_rotates(inst)) {
        w.a = rotate(e, inst, mux[0], w.a);
        w.b = mux[1] == mux[0] ? w.a : rotate(e, inst, mux[1], w.b);
    }
    w.value = vc4_emit_op(e, &w);
    return w;
}

/* Each lane has a bit of both halves. */
static lir_reg loaded_value(struct vc4_emitter *e, union vc4_inst inst)
{
    if (inst.unpack == LOAD_WORD || inst.unpack == LOAD_SEMAPHORE)
        return WORD(inst.immediate);
    lir_reg bits = OP2(ushr_i32, WORD(inst.immediate), REG_LANE),
            value = OP2(or_i32, OP2(and_i32, bits, WORD(1)),
                        OP2(and_i32, OP2(ushr_i32, bits, WORD(15)), WORD(2)));
    return inst.unpack == LOAD_SIGNED_LANES ? OP2(sext_i32, value, WORD(2)) : value;
}

static lir_reg lanes_with(struct vc4_emitter *e, enum vc4_flag flag, bool is_clear)
{
    return is_clear ? OP2(xor_mask, REG_FLAGS + flag, REG_ALL_LANES) : REG_FLAGS + flag;
}

static lir_reg chosen_lanes(struct vc4_emitter *e, unsigned condition)
{
    if (condition < COND_FLAG_SET)
        return condition == COND_ALWAYS ? REG_ALL_LANES : NO_LANES;
    return lanes_with(e, (condition - COND_FLAG_SET) / 2, condition % 2);
}

/* The last op may compute straight into the register. */
static void set_register(struct vc4_emitter *e, lir_reg reg, lir_reg lanes, lir_reg value,
                         bool is_last_use)
{
    size_t count = e->program->insts.count;
    struct lir_inst *last = count ? &e->program->insts.at[count - 1] : NULL;
    if (lanes != REG_ALL_LANES)
        vc4_op_into(e, LIR_merge_i32, reg, lanes, value);
    else if (is_last_use && last && !e->failed && value >= REG_SCRATCH_ROWS &&
             value < REG_SCRATCH_MASKS && last->result == value &&
             lir_kind_of(last) == LIR_KIND_COMPUTE)
        last->result = reg;
    else
        vc4_op_into(e, LIR_mov_i32, reg, value, 0);
}

static lir_reg register_written(struct vc4_alu alu)
{
    return alu.address < FILE_SIZE          ? register_at(alu.file, alu.address)
           : alu.address < WRITE_TMU_NOSWAP ? REG_R0 + alu.address - WRITE_R0
                                            : 0;
}

static lir_reg spread(struct vc4_emitter *e, lir_reg value, bool is_by_quads)
{
    return !lir_is_vector(e->program, value)
               ? value
               : OP2(shuffle_i32, value, is_by_quads ? OP2(and_i32, REG_LANE, WORD(~3)) : WORD(0));
}

static void move_uniforms(struct vc4_emitter *e, lir_reg value, lir_reg lanes)
{
    value = lanes == REG_ALL_LANES ? value : SELECT(lanes, value, REG_UNIFORMS);
    value = lir_is_vector(e->program, value) ? OP1(first_i32, value) : value;
    vc4_op_into(e, LIR_and_i32, REG_UNIFORMS, value, WORD(BUS_MASK & ~3));
    e->uniforms_ahead = 0;
}

static void write_result(struct vc4_emitter *e, union vc4_inst inst, enum vc4_unit unit,
                         const struct vc4_work *w, lir_reg lanes)
{
    unsigned address = w->alu.address;
    lir_reg reg = register_written(w->alu), value = w->value;
    bool packs = inst.pack && inst.sig != SIGNAL_branch;
    if (packs && inst.pm && unit == VC4_MUL)
        value = vc4_emit_colour_pack(e, value, inst.pack, reg);
    else if (packs && !inst.pm && w->alu.file == FILE_A && address < FILE_SIZE)
        value = vc4_emit_pack(e, w, inst.pack, reg);

    if (reg)
        set_register(e, reg, lanes, value, vc4_is_alu(inst));
    else if (address == WRITE_R5)
        set_register(e, REG_R5, lanes, spread(e, value, w->alu.file == FILE_A), false);
    else if (address == WRITE_UNIFORMS_ADDRESS)
        move_uniforms(e, value, lanes);
    else if (address == WRITE_MUTEX)
        vc4_call(e, HELP_REQUEST, MUTEX, 0, 0);
    else if (address >= WRITE_RECIP && address <= WRITE_LOG)
        set_register(e, REG_R4, lanes, vc4_call(e, HELP_FUNCTION, address, value, value), false);
    else
        vc4_call(e, HELP_WRITE, address + FILE_B_WRITES * (unsigned)w->alu.file, value, lanes);
}

/* The mul unit writes first, so nothing that it changes may still stand for the add unit's work. */
static void protect_operands(struct vc4_emitter *e, union vc4_inst inst, struct vc4_work *add)
{
    struct vc4_alu mul = vc4_alu(inst, VC4_MUL);
    lir_reg changed = mul.address == WRITE_R5      ? REG_R5
                      : mul.address >= WRITE_RECIP ? REG_R4
                                                   : register_written(mul);
    lir_reg *const regs[] = {&add->value, &add->a, &add->b};
    for (size_t i = 0; changed && i < (inst.pack == PACK_SATURATED ? COUNT_OF(regs) : 1); i++)
        if (*regs[i] == changed)
            *regs[i] = OP1(mov_i32, changed);
}

/* Flags change only in the lanes that their unit writes. `taken` is for a branch. */
static void write_results(struct vc4_emitter *e, union vc4_inst inst,
                          struct vc4_work work[VC4_UNITS], lir_reg taken, unsigned wanted)
{
    const struct vc4_work *tested = &work[vc4_flag_unit(inst)];
    lir_reg flags[FLAG_COUNT] = {0}, flag_lanes = 0;
    for (enum vc4_flag flag = 0; flag < FLAG_COUNT; flag++)
        if (inst.sf && wanted >> flag & 1)
            flags[flag] = vc4_emit_flag(e, tested, flag);
    if (inst.sf && wanted & ALL_FLAGS)
        flag_lanes = taken ? taken : chosen_lanes(e, tested->alu.condition);
    if (flag_lanes >= REG_FLAGS && flag_lanes < REG_TAKEN)
        flag_lanes = OP1(mov_mask, flag_lanes);

    protect_operands(e, inst, &work[VC4_ADD]);
    for (enum vc4_unit unit = VC4_UNITS; unit-- > 0;)
        if (work[unit].alu.address != WRITE_NOTHING)
            write_result(e, inst, unit, &work[unit],
                         taken ? taken : chosen_lanes(e, work[unit].alu.condition));
    for (enum vc4_flag flag = 0; flag < FLAG_COUNT; flag++)
        if (flags[flag] && flag_lanes == REG_ALL_LANES)
            vc4_op_into(e, LIR_mov_mask, REG_FLAGS + flag, flags[flag], 0);
        else if (flags[flag])
            vc4_op_into(e, LIR_merge_mask, REG_FLAGS + flag, flag_lanes, flags[flag]);
}

static void write_to_both(struct vc4_emitter *e, union vc4_inst inst, lir_reg value, lir_reg taken,
                          unsigned wanted)
{
    struct vc4_work work[] = {{vc4_alu(inst, VC4_ADD), .value = value},
                              {vc4_alu(inst, VC4_MUL), .value = value}};
    write_results(e, inst, work, taken, wanted);
}

static void emit_alu(struct vc4_emitter *e, union vc4_inst inst, unsigned wanted)
{
    lir_reg inputs[MUX_B + 1];
    read_inputs(e, inst, wanted, inputs);
    bool keeps_product = wanted & latch_bit(MUL_LATCH) && inst.op_mul;
    struct vc4_work work[VC4_UNITS];
    for (enum vc4_unit unit = 0; unit < VC4_UNITS; unit++)
        work[unit] = is_at_work(inst, unit) || (unit == VC4_MUL && keeps_product)
                         ? run_unit(e, inst, unit, inputs)
                         : (struct vc4_work){vc4_alu(inst, unit)};
    if (keeps_product)
        vc4_op_into(e, LIR_mov_i32, REG_LATCHES + MUL_LATCH, work[VC4_MUL].value, 0);
    if (work[VC4_ADD].value == work[VC4_MUL].value && work[VC4_ADD].value)
        work[VC4_MUL].value = OP1(mov_i32, work[VC4_MUL].value);
    lir_reg loaded =
        vc4_loads_tmu(inst) ? vc4_call(e, HELP_LOAD_TMU, inst.sig - SIGNAL_ldtmu0, 0, 0) : 0;
    write_results(e, inst, work, 0, wanted);
    if (loaded)
        vc4_op_into(e, LIR_mov_i32, REG_R4, loaded, 0);
}

/* The guide has a target come from lane 0. vc4asm's addendum has found that it is lane 15. */
static void emit_branch(struct vc4_emitter *e, struct vc4_guest guest, unsigned set,
                        unsigned wanted)
{
    union vc4_inst inst = guest.inst;
    unsigned test = inst.cond_br % 4;
    lir_reg taken = REG_ALL_LANES;
    if (inst.cond_br != BRANCH_ALWAYS) {
        lir_reg votes = lanes_with(e, inst.cond_br / 4, test == IF_ALL_SET || test == IF_ANY_CLEAR);
        vc4_op_into(e, test >= IF_ANY_SET ? LIR_ne_i64 : LIR_eq_i64, taken = REG_TAKEN + set,
                    OP1(ballot, votes), vc4_constant(e, 0, LIR_SCALAR64));
    }
    if (inst.reg)
        vc4_op_into(e, LIR_add_i32, REG_TARGET + set,
                    OP1(first_i32, OP2(shuffle_i32, register_at(FILE_A, inst.raddr_br), WORD(15))),
                    WORD(vc4_branch_target(inst, guest.pc)));
    write_to_both(e, inst, WORD(vc4_link_address(guest.pc)), taken, wanted);
}

static void begin_instruction(struct vc4_emitter *e)
{
    e->guest++;
    e->next_row = REG_SCRATCH_ROWS;
    e->next_mask = REG_SCRATCH_MASKS;
    e->next_word = REG_SCRATCH_WORDS;
}

/* Each has at least one op, since those are what counts it. */
void vc4_emit(struct vc4_emitter *e, struct vc4_guest guest, unsigned branch_set, unsigned wanted)
{
    union vc4_inst inst = guest.inst;
    uint32_t first = e->program->insts.count;
    begin_instruction(e);
    if (vc4_is_semaphore(inst))
        vc4_call(e, HELP_REQUEST,
                 inst.immediate % SEMAPHORES + (inst.immediate & SEMAPHORE_ACQUIRES ? ACQUIRE : 0),
                 0, 0);
    if (vc4_is_alu(inst))
        emit_alu(e, inst, wanted);
    else if (inst.sig == SIGNAL_load)
        write_to_both(e, inst, loaded_value(e, inst), 0, wanted);
    else
        emit_branch(e, guest, branch_set, wanted);
    if (e->program->insts.count == first)
        OP1(mov_mask, REG_ALL_LANES);
}

void vc4_emit_refusal(struct vc4_emitter *e)
{
    begin_instruction(e);
    vc4_call(e, HELP_REFUSE, 0, 0, 0);
}

unsigned vc4_wanted_before(union vc4_inst inst, unsigned wanted)
{
    if (inst.sig == SIGNAL_branch)
        return inst.cond_br == BRANCH_ALWAYS ? wanted : wanted | 1U << inst.cond_br / 4;
    if (inst.sf && vc4_alu(inst, vc4_flag_unit(inst)).condition == COND_ALWAYS)
        wanted &= ~(unsigned)ALL_FLAGS;
    for (enum vc4_unit unit = 0; unit < VC4_UNITS; unit++)
        if (vc4_alu(inst, unit).condition >= COND_FLAG_SET)
            wanted |= 1U << (vc4_alu(inst, unit).condition - COND_FLAG_SET) / 2;
    for (enum vc4_file file = FILE_A; file <= FILE_B; file++)
        if (reads_file(inst, file))
            wanted &= ~latch_bit(file);
        else if (vc4_either_takes(inst, mux_of(file)))
            wanted |= latch_bit(file);
    if (vc4_is_alu(inst) && inst.op_mul)
        wanted &= ~latch_bit(MUL_LATCH);
    else if (vc4_is_alu(inst) && is_at_work(inst, VC4_MUL))
        wanted |= latch_bit(MUL_LATCH);
    return wanted;
}
