/* The guide's restrictions on instructions, and on the order in which peripherals are used. */
#include "base/text.h"
#include "target/vc4/check/check.h"

enum { DELAY = 2, MOST_LOOKUPS = 8, RESERVED_REGISTER = 14 };

static uint32_t chosen_lanes(const struct vc4_qpu *qpu, unsigned condition)
{
    if (condition < COND_FLAG_SET)
        return condition == COND_ALWAYS ? VC4_ALL_LANES : 0;
    uint32_t set = vc4_lanes(&qpu->timeslice, REG_FLAGS + (condition - COND_FLAG_SET) / 2);
    return condition % 2 ? set ^ VC4_ALL_LANES : set;
}

/* The lanes in which the last instruction wrote to an address; of a file, in that one. */
static uint32_t just_written(const struct vc4_history *history, unsigned address,
                             enum vc4_file file)
{
    uint32_t lanes = 0;
    for (enum vc4_unit unit = 0; unit < VC4_UNITS; unit++) {
        struct vc4_alu alu = vc4_alu(history->last, unit);
        if (alu.address == address && (address >= FILE_SIZE || alu.file == file))
            lanes |= history->last_lanes[unit];
    }
    return lanes;
}

/* Lanes that only one of the two instructions chooses do not meet. */
static void check_files(struct qpu_check *q, union vc4_inst inst, const uint32_t lanes[VC4_UNITS])
{
    for (enum vc4_file file = FILE_A; file <= FILE_B; file++) {
        unsigned address = vc4_read_address(inst, file);
        enum vc4_mux mux = file == FILE_A ? MUX_A : MUX_B;
        uint32_t read = inst.sig == SIGNAL_branch ? 1U << (VC4_LANES - 1) : 0;
        read |= vc4_takes(inst, VC4_ADD, mux) ? lanes[VC4_ADD] : 0;
        read |= !vc4_takes(inst, VC4_MUL, mux) ? 0
                : vc4_rotates(inst)            ? VC4_ALL_LANES
                                               : lanes[VC4_MUL];
        if (address < FILE_SIZE && read & just_written(&q->history, address, file))
            vc4_hazard(q,
                       "r%c%u is read straight after its write, before that has reached the file",
                       "ab"[file], address);
    }
}

/* Quads go through the pipeline in order. vc4asm's addendum has found that a rotation is too early
 * only for a lane that takes its value from a later one. */
static void check_rotation(struct qpu_check *q, union vc4_inst inst, uint32_t lanes)
{
    struct vc4_alu mul = vc4_alu(inst, VC4_MUL);
    uint32_t count = inst.raddr_b - ROTATE_BY_R5;
    if (!count && just_written(&q->history, WRITE_R5, FILE_A))
        vc4_hazard(q, "a rotation by r5 must not come straight after a write to r5");
    count = count ? count : *(uint32_t *)vc4_register(q->qpu, REG_R5);
    if (mul.address == WRITE_R5)
        lanes &= mul.file == FILE_A ? 0x1111 : 1;
    for (unsigned mux = 0; mux < MUX_R4; mux++) {
        uint32_t written =
            vc4_takes(inst, VC4_MUL, mux) ? just_written(&q->history, WRITE_R0 + mux, FILE_A) : 0;
        EACH_LANE (lane, written ? lanes : 0) {
            uint64_t from = (lane - count) % VC4_LANES;
            if (from / 4 > lane / 4 && written >> from & 1) {
                vc4_hazard(q, "r%u is rotated straight after its write", mux);
                return;
            }
        }
    }
}

static void check_delays(struct qpu_check *q, union vc4_inst inst)
{
    const struct vc4_history *history = &q->history;
    if (history->sfu_in && vc4_either_takes(inst, MUX_R4))
        vc4_hazard(q, "r4 is read too early: the SFU's result comes with the third instruction "
                      "after its write");
    if (history->sfu_in && (vc4_loads_tmu(inst) || vc4_writes(inst, WRITE_RECIP, WRITE_LOG)))
        vc4_hazard(q,
                   "this writes r4 within two instructions of a write to the SFU, which will too");
    if (history->uniforms_in && vc4_reads(inst, READ_UNIFORM, READ_UNIFORM))
        vc4_hazard(q, "a uniform is read within two instructions of a change of their address");
    if (history->noswap_in && vc4_writes(inst, WRITE_TMU0, WRITE_TMU1))
        vc4_hazard(q, "a lookup starts within two instructions of the write to tmurs");
}

static void check_units(struct qpu_check *q, union vc4_inst inst, const uint32_t lanes[VC4_UNITS])
{
    struct vc4_alu add = vc4_alu(inst, VC4_ADD), mul = vc4_alu(inst, VC4_MUL);
    bool has_two_meanings = add.address == WRITE_SETUP || add.address == WRITE_DMA_ADDRESS;
    bool agree = !vc4_is_alu(inst) || (vc4_is_move(add) && vc4_is_move(mul) &&
                                       add.mux[0] == mul.mux[0] && !vc4_rotates(inst));
    if (!agree && add.address == mul.address && add.address >= FILE_SIZE &&
        add.address != WRITE_NOTHING && !has_two_meanings && lanes[VC4_ADD] & lanes[VC4_MUL])
        vc4_hazard(q, "both units write to the same register, which gets no defined value");
    if (inst.pm && inst.pack % PACK_SATURATED >= PACK_8A && inst.sig != SIGNAL_branch &&
        mul.address >= WRITE_TMU_NOSWAP && mul.address != WRITE_NOTHING && mul.address != WRITE_R5)
        vc4_hazard(q, "a peripheral takes only whole words, and this packs one byte into it");
    unsigned accesses = (add.address >= WRITE_RECIP) + (mul.address >= WRITE_RECIP) +
                        vc4_loads_tmu(inst) + vc4_reads(inst, READ_MUTEX, READ_MUTEX) +
                        vc4_is_semaphore(inst);
    if (accesses > 1)
        vc4_hazard(q,
                   "an instruction may do only one of these: start or load a lookup, use the SFU, "
                   "take the mutex, or use a semaphore");
    if (vc4_writes(inst, WRITE_MUTEX, WRITE_MUTEX) && q->qpu->vc4->mutex_owner != q->qpu &&
        !vc4_reads(inst, READ_MUTEX, READ_MUTEX))
        vc4_hazard(q, "this releases the mutex, which the QPU does not have");
}

static void check_last_three(struct qpu_check *q, union vc4_inst inst)
{
    if (vc4_reads(inst, READ_UNIFORM, READ_UNIFORM) || vc4_reads(inst, READ_VPM, READ_DMA_WAIT) ||
        vc4_writes(inst, WRITE_VPM, WRITE_DMA_ADDRESS))
        vc4_hazard(
            q, "the last three instructions of a program must not use uniforms, the VPM or DMA");
    if (inst.sig == SIGNAL_thrend && vc4_writes(inst, 0, FILE_SIZE - 1))
        vc4_hazard(q, "the instruction with thrend must not write to a register file");
    if (vc4_reads(inst, RESERVED_REGISTER, RESERVED_REGISTER) ||
        vc4_writes(inst, RESERVED_REGISTER, RESERVED_REGISTER))
        vc4_hazard(q, "the last three instructions of a program must not use ra14 or rb14");
}

/* Before the last instruction, which may still do some of it. */
static void check_leftovers(struct qpu_check *q, union vc4_inst inst)
{
    const struct vc4_qpu *qpu = q->qpu;
    uint32_t lookups =
        qpu->tmus[0].requested - qpu->tmus[0].loaded + qpu->tmus[1].requested - qpu->tmus[1].loaded;
    if (lookups > vc4_loads_tmu(inst))
        vc4_hazard(q,
                   "the program ends with %u lookup%s that it has not loaded, which the next on "
                   "this QPU would get",
                   lookups, PLURAL(lookups));
    if (qpu->vc4->mutex_owner == qpu && !vc4_writes(inst, WRITE_MUTEX, WRITE_MUTEX))
        vc4_hazard(q, "the program ends while it has the mutex");
    if (q->store_pc)
        vc4_hazard(q,
                   "the program ends without a wait for its DMA store at 0x%08x, so the host may "
                   "read the memory too early",
                   q->store_pc);
}

static uint8_t count_down(uint8_t left, bool starts)
{
    return starts ? DELAY : left - (left > 0);
}

void vc4_check_instruction(struct qpu_check *q, union vc4_inst inst)
{
    struct vc4_history *history = &q->history;
    uint32_t lanes[VC4_UNITS];
    for (enum vc4_unit unit = 0; unit < VC4_UNITS; unit++)
        lanes[unit] = chosen_lanes(q->qpu, vc4_alu(inst, unit).condition);
    check_files(q, inst, lanes);
    check_delays(q, inst);
    check_units(q, inst, lanes);
    if (vc4_rotates(inst) && inst.op_mul)
        check_rotation(q, inst, lanes[VC4_MUL]);
    if (inst.sig == SIGNAL_thrend || history->end_in)
        check_last_three(q, inst);
    if (history->end_in == 1)
        check_leftovers(q, inst);
    *history = (struct vc4_history){
        inst,
        {lanes[VC4_ADD], lanes[VC4_MUL]},
        count_down(history->sfu_in, vc4_writes(inst, WRITE_RECIP, WRITE_LOG)),
        count_down(history->uniforms_in,
                   vc4_writes(inst, WRITE_UNIFORMS_ADDRESS, WRITE_UNIFORMS_ADDRESS)),
        count_down(history->noswap_in, vc4_writes(inst, WRITE_TMU_NOSWAP, WRITE_TMU_NOSWAP)),
        count_down(history->end_in, inst.sig == SIGNAL_thrend && !history->end_in)};
}

static void check_setup(struct qpu_check *q, enum vc4_file file, uint32_t word)
{
    enum vpm_setup_kind kind = vpm_setup_kind(file, word);
    if (kind == SETUP_RESERVED || (kind == SETUP_BLOCK && (union vpm_block){word}.size == 3))
        vc4_hazard(q, "0x%08x is no setup of the VPM or of DMA", word);
    else if (kind == SETUP_BLOCK && file == FILE_A && q->qpu->setups.reads_left[READ_QUEUE - 1])
        vc4_hazard(q, "this setup is dropped, since the reads of two others are still to come");
    else if (kind == SETUP_BLOCK && file == FILE_A && q->qpu->setups.reads_left[0] > 1)
        vc4_hazard(q, "the chip drops this setup, since %u reads of another are still to come",
                   q->qpu->setups.reads_left[0]);
    else if (kind == SETUP_BLOCK && file == FILE_A && !q->qpu->setups.reads_left[0])
        vc4_check_vpm_prefetch(q, (union vpm_block){word});
}

void vc4_check_write(struct qpu_check *q, unsigned address, enum vc4_file file, uint32_t value)
{
    const struct vc4_qpu *qpu = q->qpu;
    const struct vc4_tmu *tmu = &qpu->tmus[address == WRITE_TMU1];
    if (address == WRITE_TMU_NOSWAP)
        q->keeps_tmus = value;
    else if (address == WRITE_SETUP)
        check_setup(q, file, value);
    else if (address == WRITE_VPM && !qpu->setups.has_write)
        vc4_hazard(q, "the VPM is written before any setup in vw_setup says where");
    else if (address == WRITE_DMA_ADDRESS && !qpu->setups.has_dma[file])
        vc4_hazard(q, "DMA starts before any setup in %s says what to move",
                   file == FILE_A ? "vr_setup" : "vw_setup");
    else if (address >= WRITE_TMU0 && tmu->requested - tmu->loaded == MOST_LOOKUPS)
        vc4_hazard(q, "%d lookups are already under way, which is all that a TMU has room for",
                   MOST_LOOKUPS);
}
