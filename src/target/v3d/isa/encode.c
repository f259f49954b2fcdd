#include "target/v3d/isa/fields.h"

enum { FREE = -1 };

struct encoder {
    const struct v3d_version *version;
    uint64_t word;
    unsigned signals;
    int port_a, port_b; /* what each read port holds, as a place, if operands go by selectors */
    struct diag *diag;
};

static bool select_source(struct encoder *e, int place, unsigned *selector)
{
    if (place >= AT_R0 && place < AT_IMMEDIATE) {
        *selector = (unsigned)place - AT_R0;
        return place <= AT_R5 ||
               FAIL(e->diag, "only r0 to r5, rf0 to rf63 and small immediates can be read");
    }
    bool takes_a = place < AT_R0 && e->port_b != place && (e->port_a == FREE || e->port_a == place);
    int *port = takes_a ? &e->port_a : &e->port_b;
    if (*port != FREE && *port != place)
        return FAIL(e->diag,
                    "an instruction can read two rf registers, or one and a small immediate");
    *port = place;
    *selector = takes_a ? SELECT_A : SELECT_B;
    return true;
}

static bool number_source(struct encoder *e, unsigned place, unsigned signal, unsigned *number)
{
    *number = place % AT_IMMEDIATE;
    e->signals |= place >= AT_IMMEDIATE ? signal : 0;
    return *number < AT_R0 || FAIL(e->diag, "only rf0 to rf63 and small immediates can be read");
}

/* Swaps the operands if their order would name the op's twin. */
static void put_in_order(struct encoder *e, enum qpu_op op, struct op_bits *bits)
{
    enum { BOTH = SIG_immediate_a | SIG_immediate_b };
    bool wants_disorder = op == QPU_faddnf || op == QPU_fmax;
    if ((op != QPU_fadd && op != QPU_fmin && !wants_disorder) ||
        is_out_of_order(*bits, e->signals) == wants_disorder)
        return;
    unsigned opcode = bits->opcode, immediates = e->signals & BOTH;
    *bits = (struct op_bits){(opcode & ~15U) | (opcode & 3) << 2 | (opcode >> 2 & 3),
                             {bits->operand[1], bits->operand[0]}};
    e->signals ^= immediates && immediates != BOTH ? BOTH : 0;
}

static bool encode_unit(struct encoder *e, const struct qpu_alu *alu)
{
    enum qpu_encoding encoding = e->version->encoding;
    const struct qpu_row *row = &qpu_rows[alu->op];
    const struct unit_fields *fields = &qpu_encodings[encoding].units[row->unit];
    struct op_bits bits;
    if (!op_bits_of(encoding, alu, &bits))
        return FAIL(e->diag, "%s does not take these modifiers", row->name);
    for (unsigned i = 0; i < row->sources; i++)
        if (!(encoding == BY_SELECTORS
                  ? select_source(e, alu->source[i].place, &bits.operand[i])
                  : number_source(e, alu->source[i].place, immediate_signal(row->unit, i),
                                  &bits.operand[i])))
            return false;
    put_in_order(e, alu->op, &bits);
    if (alu->result.place >= AT_IMMEDIATE)
        return FAIL(e->diag, "a number cannot be written to");
    if (alu->op >= QPU_ldvpmv_in && alu->op <= QPU_ldvpmg_out && alu->result.place >= AT_R0)
        return FAIL(e->diag, "%s can write only an rf register", row->name);
    bool writes_vpm =
        alu->op == QPU_ldvpmv_out || alu->op == QPU_ldvpmd_out || alu->op == QPU_ldvpmg_out;
    unsigned place =
        row->in[encoding].form == FORM_VPM_STORE ? row->in[encoding].a : alu->result.place;
    set_field(&e->word, fields->op, bits.opcode);
    set_field(&e->word, fields->magic, place >= AT_R0 || writes_vpm);
    set_field(&e->word, fields->waddr, place);
    set_field(&e->word, fields->operand[0], bits.operand[0]);
    set_field(&e->word, fields->operand[1], bits.operand[1]);
    return true;
}

static bool encode_conditions(const struct qpu_inst *inst, uint64_t *word, struct diag *diag)
{
    bool has_place = inst->signals & SIGS_WITH_PLACE;
    for (unsigned code = 0; code < (has_place ? 1 : CONDITION_CODES); code++) {
        struct qpu_alu alu[2] = {0};
        bool matches = decode_conditions(code, alu);
        for (unsigned unit = 0; unit < 2; unit++)
            matches &= alu[unit].condition == inst->alu[unit].condition &&
                       alu[unit].flags == inst->alu[unit].flags;
        if (matches) {
            set_field(word, F_cond, has_place ? inst->signal_place : code);
            return true;
        }
    }
    return has_place
               ? FAIL(diag, "a signal with a destination leaves no room for conditions or flags")
               : FAIL(diag, "these conditions and flag writes do not fit one instruction");
}

/* A rotation and an immediate have only port b, so they go first. */
static int first_in_port_b(const struct qpu_inst *inst)
{
    if (inst->signals & SIG_rot)
        return AT_IMMEDIATE + inst->rotation;
    for (const struct qpu_alu *alu = inst->alu; alu < inst->alu + 2; alu++)
        for (unsigned i = 0; i < qpu_source_count(alu->op); i++)
            if (alu->source[i].place >= AT_IMMEDIATE)
                return alu->source[i].place;
    return FREE;
}

static bool encode_signals(struct encoder *e)
{
    unsigned immediates = e->signals / FIRST_IMMEDIATE_SIGNAL;
    for (unsigned code = 0; code < SIGNAL_CODES; code++)
        if (qpu_encodings[e->version->encoding].signal_codes[code] == e->signals) {
            set_field(&e->word, F_sig, code);
            return true;
        }
    return immediates & (immediates - 1)
               ? FAIL(e->diag, "only one operand can be a small immediate")
               : FAIL(e->diag, "these signals%s do not fit one instruction",
                      immediates ? " and a small immediate" : "");
}

static bool encode_alu(struct encoder *e, const struct qpu_inst *inst)
{
    e->signals = inst->signals % FIRST_IMMEDIATE_SIGNAL;
    e->port_a = FREE;
    e->port_b = first_in_port_b(inst);
    if (!encode_unit(e, &inst->alu[QPU_ADD]) || !encode_unit(e, &inst->alu[QPU_MUL]))
        return false;
    if (e->version->encoding == BY_SELECTORS) {
        e->signals |= e->port_b >= AT_IMMEDIATE && !(e->signals & SIG_rot) ? SIG_immediate_b : 0;
        set_field(&e->word, F_raddr_a, (uint64_t)MAX(e->port_a, 0));
        set_field(&e->word, F_raddr_b, (uint64_t)MAX(e->port_b, 0));
    }
    return encode_signals(e) && encode_conditions(inst, &e->word, e->diag);
}

static bool encode_branch(const struct qpu_branch *branch, uint64_t *word, struct diag *diag)
{
    set_field(word, F_kind, BRANCH_KIND);
    set_field(word, F_offset_low, branch->offset >> 3);
    set_field(word, F_offset_high, branch->offset >> 24);
    set_field(word, F_test, branch->test);
    set_field(word, F_link, branch->links);
    set_field(word, F_msfign, branch->ignoring);
    set_field(word, F_bdu, branch->uniform_target);
    set_field(word, F_ub, branch->moves_uniforms);
    set_field(word, F_bdi, branch->target);
    set_field(word, F_reg, branch->reg);
    return branch->offset % QPU_INST_SIZE == 0 ||
           FAIL(diag, "a branch's offset must be a multiple of 8");
}

bool qpu_encode(const struct v3d_version *version, const struct qpu_inst *inst, uint64_t *word,
                struct diag *diag)
{
    struct encoder e = {version, .diag = diag};
    bool is_encoded =
        inst->kind == QPU_ALU ? encode_alu(&e, inst) : encode_branch(&inst->branch, &e.word, diag);
    *word = e.word;
    return is_encoded;
}
