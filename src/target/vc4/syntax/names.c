#include "target/vc4/syntax/names.h"

/* A name by itself is that of both files. */
/* clang-format off */
static const char *const READ_NAMES[ADDRESSES][2] = {
    [READ_UNIFORM] = {"unif"},
    [READ_VARYING] = {"vary"},
    [READ_NUMBER] = {"elem_num", "qpu_num"}, {"nop"},
    [READ_COORDINATE] = {"x_coord", "y_coord"}, {"ms_mask", "rev_flag"},
    [READ_VPM] = {"vpm"}, {"vr_busy", "vw_busy"}, {"vr_wait", "vw_wait"}, {"mutex"},
};

static const char *const WRITE_NAMES[ADDRESSES][2] = {
    [WRITE_R0] = {"r0"}, {"r1"}, {"r2"}, {"r3"}, {"tmurs"}, {"r5quad", "r5rep"}, {"irq"}, {"-"},
    [WRITE_UNIFORMS_ADDRESS] = {"unif_addr", "unif_addr_rel"}, {"x_coord", "y_coord"},
        {"ms_mask", "rev_flag"}, {"stencil"}, {"tlbz"}, {"tlbm"}, {"tlbc"}, {"tlbam"},
    [WRITE_VPM] = {"vpm"}, {"vr_setup", "vw_setup"}, {"vr_addr", "vw_addr"}, {"mutex"},
    [WRITE_RECIP] = {"recip"}, {"recipsqrt"}, {"exp"}, {"log"},
    [WRITE_TMU0] = {"t0s"}, {"t0t"}, {"t0r"}, {"t0b"}, {"t1s"}, {"t1t"}, {"t1r"}, {"t1b"},
};

const char *const vc4_condition_names[] = {
    "never", "always", "ifz", "ifnz", "ifn", "ifnn", "ifc", "ifcc",
};

const char *const vc4_branch_condition_names[] = {
    "allz", "allnz", "anyz", "anynz",
    "alln", "allnn", "anyn", "anynn",
    "allc", "allcc", "anyc", "anycc",
};
/* clang-format on */

const char *const vc4_load_names[] = {
    [LOAD_WORD] = "ldi", [LOAD_SIGNED_LANES] = "ldipes", [LOAD_UNSIGNED_LANES] = "ldipeu"};
const char *const vc4_packing_names[] = {"32", "16a", "16b", "8abcd", "8a", "8b", "8c", "8d"};

const char *vc4_address_name(bool is_written, unsigned address, enum vc4_file file)
{
    const char *const *names = (is_written ? WRITE_NAMES : READ_NAMES)[address];
    return names[file] ? names[file] : names[FILE_A];
}

const char *vc4_signal_name(enum vc4_signal signal)
{
#define AS_NAME(name) #name,
    static const char *const NAMES[] = {VC4_SIGNALS(AS_NAME)};
    return signal != SIGNAL_none && signal < SIGNAL_small_immediate ? NAMES[signal] : NULL;
}

bool vc4_unpacks_floats(union vc4_inst inst)
{
    bool is_float = inst.pm;
    for (enum vc4_unit unit = 0; unit < VC4_UNITS; unit++)
        is_float |= vc4_takes(inst, unit, MUX_A) && vc4_ops[vc4_alu(inst, unit).op].takes_floats;
    return is_float;
}
