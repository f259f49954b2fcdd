/* The restrictions on how instructions may follow one another, after Mesa's validator and
 * scheduler. They are checked along the path that a thread takes. Those on the TMU's queue are in
 * tmu.c. */
#include "base/text.h"
#include "target/v3d/core/state.h"

static bool is_within(unsigned age, unsigned instructions)
{
    return age && age <= instructions;
}

static bool starts_sfu(const struct qpu_inst *inst)
{
    return qpu_writes(inst, AT_recip, AT_rsqrt2);
}

static bool reads_unifa(const struct qpu_inst *inst)
{
    return inst->signals & (SIG_ldunifa | SIG_ldunifarf);
}

static unsigned uniform_reads(const struct qpu_inst *inst)
{
    return (unsigned)__builtin_popcount(inst->signals & (SIG_ldunif | SIG_ldunifrf | SIG_ldunifa |
                                                         SIG_ldunifarf | SIG_wrtmuc)) +
           qpu_writes(inst, AT_tmuau, AT_tmuau);
}

static unsigned accumulator_bit(unsigned place)
{
    return place >= AT_R0 && place <= AT_R5 ? 1U << (place - AT_R0) : 0;
}

/* What a unit computes can be rotated at once, but not what ldtmu brings. */
static bool rotates_too_soon(const struct history *before, const struct qpu_inst *inst)
{
    const struct qpu_alu *mul = &inst->alu[QPU_MUL];
    unsigned needed = 0;
    for (unsigned i = 0; i < qpu_source_count(mul->op); i++)
        needed |= accumulator_bit(mul->source[i].place);
    return inst->signals & SIG_rot && needed & before->loaded;
}

static bool uses_special_op(const struct qpu_inst *inst)
{
    return qpu_is_special(inst->alu[QPU_ADD].op);
}

static const char *error_at_end(const struct v3d_version *version, const struct history *before,
                                const struct qpu_inst *inst)
{
    if (before->is_ending && uniform_reads(inst))
        return "the slots of the thrsw that ends a thread may not read a uniform";
    if (!version->has_accumulators && !before->is_ending &&
        (inst->alu[QPU_ADD].result.place < AT_R0 || inst->alu[QPU_MUL].result.place < AT_R0))
        return "the thrsw that ends a thread may not write an rf register";
    if (!version->has_accumulators)
        return qpu_writes(inst, 2, 3) || qpu_reads(inst, 2, 3)
                   ? "the thrsw that ends a thread, and its two slots, may not use rf2 or rf3"
                   : NULL;
    if (qpu_writes(inst, 0, AT_R0 - 1) || qpu_reads(inst, 0, 2))
        return "the thrsw that ends a thread, and its two slots, may not write an rf register or "
               "read rf0 to rf2";
    return before->thrsw == SWITCH_SLOTS && inst->alu[QPU_ADD].op == QPU_tmuwt
               ? "a thread's last instruction may not be tmuwt"
               : NULL;
}

static const char *error_with_accumulators(const struct history *before,
                                           const struct qpu_inst *inst)
{
    if (before->sfu == 1 &&
        (starts_sfu(inst) || qpu_reads(inst, AT_R4, AT_R4) || qpu_writes(inst, AT_R4, AT_R4)))
        return "right after a write to the SFU, r4 and the SFU are still busy";
    if (starts_sfu(inst) && is_within(before->thrsw, SWITCH_SLOTS))
        return "the SFU may not be written in the delay slots of a thrsw";
    if (rotates_too_soon(before, inst))
        return "an instruction must lie between ldtmu into an accumulator and rotating it";
    if (inst->signals & SIG_rot && !inst->rotation && before->wrote_r5)
        return "an instruction must lie between writing r5 and rotating by it";
    return NULL;
}

static const char *error_without_accumulators(const struct history *before,
                                              const struct qpu_inst *inst)
{
    bool configures =
        inst->signals & SIG_wrtmuc && (!qpu_writes_tmu(inst) || qpu_writes(inst, AT_tmuc, AT_tmuc));
    if (configures + qpu_writes_tmu(inst) + qpu_writes(inst, AT_syncb, AT_syncb) +
            uses_special_op(inst) >
        1)
        return "an instruction can use only one of the TMU, the barrier and the SFU, which also "
               "rotates and votes";
    if (uses_special_op(inst) && is_within(before->thrsw, SWITCH_SLOTS))
        return "the SFU may not be used in the delay slots of a thrsw";
    if (before->rf0_is_lost && qpu_reads(inst, 0, 0))
        return "rf0 has not outlasted the switch: ldunif wrote it beside another signal's result, "
               "and a signal in the last slot wrote a register";
    return NULL;
}

static const char *error_in(const struct v3d_version *version, const struct history *before,
                            const struct qpu_inst *inst)
{
    bool in_branch = is_within(before->branch, BRANCH_SLOTS),
         in_switch = is_within(before->thrsw, SWITCH_SLOTS);
    bool has_thrsw = inst->signals & SIG_thrsw, switches_next = before->thrsw == SWITCH_SLOTS;
    bool keeps_top = inst->alu[QPU_MUL].op == QPU_multop ||
                     (before->has_top && inst->alu[QPU_MUL].op != QPU_umul24);
    if (inst->kind == QPU_BRANCH && (in_branch || in_switch))
        return "a branch may not stand in the delay slots of a branch or a thrsw";
    if (has_thrsw && in_branch)
        return "thrsw may not stand in the delay slots of a branch";
    if (reads_unifa(inst) && is_within(before->unifa, 3))
        return "three instructions must lie between a write to unifa and ldunifa";
    if (switches_next && (is_within(before->unifa, 2) || qpu_writes(inst, AT_unifa, AT_unifa)))
        return "the thread switches within three instructions of a write to unifa";
    if (switches_next && keeps_top)
        return "the thread switches between a multop and its umul24";
    if (uniform_reads(inst) > 1)
        return "an instruction can read only one uniform";
    const char *error = version->has_accumulators ? error_with_accumulators(before, inst)
                                                  : error_without_accumulators(before, inst);
    bool is_at_end = before->is_ending || (has_thrsw && !in_switch && before->is_past_mark);
    return error || !is_at_end ? error : error_at_end(version, before, inst);
}

/* Mesa forbids these, but py-videocore6 or V3DLib does them, and they work. */
static const char *warning_in(const struct v3d_version *version, const struct history *before,
                              const struct qpu_inst *inst)
{
    if (inst->signals & SIG_thrsw && before->thrsw == SWITCH_SLOTS)
        return "a thrsw two instructions after another is known to work, but Mesa avoids it";
    if (inst->alu[QPU_MUL].op == QPU_nop42)
        return "this is VideoCore VI's nop, so the code may not be meant for this chip";
    if (version->has_accumulators && inst->signals & SIG_ldtmu && qpu_writes_tmu(inst))
        return "ldtmu beside a write to the TMU is known to work, but Mesa avoids it";
    if (qpu_writes(inst, AT_unifa, AT_unifa) && is_within(before->branch, BRANCH_SLOTS))
        return "a write to unifa in a branch's delay slots is known to work, but Mesa avoids it";
    return NULL;
}

static unsigned older(unsigned age, bool happens_now)
{
    return happens_now ? 1 : age && age < BRANCH_SLOTS ? age + 1 : 0;
}

/* The register file takes one signal's result at a time. What ldunif brings beside another waits in
 * a latch, which a switch empties unless a further signal is in its way. */
static void follow_rf0(struct history *h, const struct qpu_inst *inst)
{
    bool signal_writes = inst->signals & SIGS_WITH_PLACE && inst->signal_place < AT_R0;
    if (qpu_writes(inst, 0, 0)) {
        h->rf0_is_held = signal_writes && inst->signals & (SIG_ldunif | SIG_ldunifa);
        h->rf0_is_lost = false;
    }
    if (h->thrsw == SWITCH_SLOTS) {
        h->rf0_is_lost |= h->rf0_is_held && signal_writes;
        h->rf0_is_held = false;
    }
}

static void advance(struct history *h, const struct qpu_inst *inst)
{
    bool has_thrsw = inst->signals & SIG_thrsw,
         is_new_switch = has_thrsw && !is_within(h->thrsw, SWITCH_SLOTS);
    enum qpu_op mul = inst->alu[QPU_MUL].op;
    follow_rf0(h, inst);
    h->is_ending |= is_new_switch && h->is_past_mark;
    h->is_past_mark |= has_thrsw && h->thrsw == 1;
    h->has_top = mul == QPU_multop || (h->has_top && mul != QPU_umul24);
    h->branch = older(h->branch, inst->kind == QPU_BRANCH);
    h->thrsw = older(h->thrsw, is_new_switch);
    h->sfu = older(h->sfu, starts_sfu(inst));
    h->unifa = older(h->unifa, qpu_writes(inst, AT_unifa, AT_unifa));
    h->loaded = inst->signals & SIG_ldtmu ? accumulator_bit(inst->signal_place) : 0;
    h->wrote_r5 = qpu_writes(inst, AT_R5, AT_R5);
}

/* A translation's verdict is the history after which it was last checked, plus 1, and in the upper
 * half the one that followed. */
void rules_check(struct qpu *qpu, struct qpu_code *code)
{
    const struct v3d_version *version = qpu->v3d->version;
    struct history *history = &qpu->thread->history;
    uint32_t key = __builtin_bit_cast(uint32_t, *history) + 1;
    uint64_t rule_memo = code->rule_memo;
    if ((uint32_t)rule_memo == key) {
        *history = __builtin_bit_cast(struct history, (uint32_t)(rule_memo >> 32));
        return;
    }
    EACH (guest, code->translation.guests) {
        const char *error = error_in(version, history, &guest->inst),
                   *text = error ? error : warning_in(version, history, &guest->inst);
        if (text)
            qpu_problem(qpu,
                        (struct problem_at){FINDING_QPU_HAZARD, error ? V3D_ERROR : V3D_WARNING,
                                            guest->pc, .rule = text},
                        "%s", text);
        advance(history, &guest->inst);
    }
    code->rule_memo = key | (uint64_t)__builtin_bit_cast(uint32_t, *history) << 32;
}

void rules_check_switch(struct qpu *qpu)
{
    struct thread *thread = qpu->thread;
    const struct qpu_translation *translation = &thread->code->translation;
    struct problem_at here = {FINDING_QPU_HAZARD, V3D_ERROR,
                              translation->guests.at[translation->guests.count - 1].pc};
    if (thread->tmu.data_count)
        qpu_problem(qpu, here,
                    "the thread switches between the tmud and the address of one TMU access");
    if (thread->wants_barrier && thread->tmu.count)
        qpu_problem(qpu, here, "the thread reaches a barrier with TMU results still unread");

    uint32_t loads = thread->tmu.first + thread->tmu.count;
    here.severity = V3D_WARNING;
    if (thread->at.stage == HAS_ENDED && thread->tmu.count && !thread->has_filled_queue)
        qpu_problem(qpu, here,
                    "the thread ends with %u TMU result%s unread, which the next one in its slot "
                    "may get in place of its own",
                    thread->tmu.count, PLURAL(thread->tmu.count));
    if (thread->at.stage == PAST_MARK && thread->has_switched_once && !thread->wants_barrier &&
        !thread->tmu.count && loads != thread->loads_at_switch)
        qpu_problem(qpu, here,
                    "a thread that switches once and then loads without switching may need a "
                    "barrier before its end");
    thread->has_switched_once = !thread->has_switched && !thread->wants_barrier;
    thread->has_switched = true;
    thread->loads_at_switch = loads;
}

/* Linux gives a buffer whole pages, so a program that uses its driver may count on the rest of the
 * last one. */
void rules_check_size(struct qpu *qpu, uint32_t address, unsigned size, const char *access)
{
    struct v3d *v3d = qpu->v3d;
    struct region *buffer = &qpu->last_buffer;
    if (address - buffer->start >= round_up(buffer->size, GUEST_PAGE))
        *buffer = memory_region_at(v3d->gpu.setup.memory, address - address % GUEST_PAGE);
    uint32_t offset = address - buffer->start;
    if (!buffer->size || (uint64_t)offset + size <= buffer->size)
        return;
    bool is_exact = v3d->gpu.job.executable;
    qpu_problem(qpu,
                (struct problem_at){FINDING_OUT_OF_BOUNDS, is_exact ? V3D_ERROR : V3D_WARNING,
                                    inst_address(qpu), address, access},
                "%s of %u byte%s at byte %u of the buffer at 0x%08x, which has %u bytes%s", access,
                size, PLURAL(size), offset, buffer->start, buffer->size,
                is_exact ? "" : "; that works only because Linux rounds it up to whole pages");
}
