#include "target/vc4/isa/isa.h"

#define AS_INFO(name, code, ...) [code] = {#name, __VA_ARGS__},
const struct vc4_op_info vc4_ops[VC4_OP_COUNT] = {VC4_OPS(AS_INFO)};

struct vc4_alu vc4_alu(union vc4_inst inst, enum vc4_unit unit)
{
    struct vc4_alu alu = unit == VC4_ADD ? (struct vc4_alu){inst.op_add,
                                                            inst.cond_add,
                                                            inst.ws,
                                                            inst.waddr_add,
                                                            {inst.add_a, inst.add_b}}
                                         : (struct vc4_alu){VC4_mnop + inst.op_mul,
                                                            inst.cond_mul,
                                                            !inst.ws,
                                                            inst.waddr_mul,
                                                            {inst.mul_a, inst.mul_b}};
    alu.op = vc4_is_alu(inst) ? alu.op : VC4_nop;
    alu.condition = inst.sig == SIGNAL_branch ? COND_ALWAYS : alu.condition;
    if (alu.condition == COND_NEVER || (vc4_is_alu(inst) && alu.op == VC4_nop))
        alu.address = WRITE_NOTHING;
    return alu;
}

unsigned vc4_read_address(union vc4_inst inst, enum vc4_file file)
{
    if (inst.sig == SIGNAL_branch)
        return file == FILE_A && inst.reg ? inst.raddr_br : READ_NOTHING;
    if (file == FILE_A)
        return vc4_is_alu(inst) ? inst.raddr_a : READ_NOTHING;
    return inst.sig < SIGNAL_small_immediate ? inst.raddr_b : READ_NOTHING;
}

bool vc4_reads(union vc4_inst inst, unsigned first, unsigned last)
{
    return vc4_read_address(inst, FILE_A) - first <= last - first ||
           vc4_read_address(inst, FILE_B) - first <= last - first;
}

bool vc4_writes(union vc4_inst inst, unsigned first, unsigned last)
{
    return vc4_alu(inst, VC4_ADD).address - first <= last - first ||
           vc4_alu(inst, VC4_MUL).address - first <= last - first;
}

bool vc4_takes(union vc4_inst inst, enum vc4_unit unit, enum vc4_mux mux)
{
    struct vc4_alu alu = vc4_alu(inst, unit);
    unsigned operands = vc4_ops[alu.op].operands;
    return (operands > 0 && alu.mux[0] == mux) || (operands > 1 && alu.mux[1] == mux);
}

bool vc4_either_takes(union vc4_inst inst, enum vc4_mux mux)
{
    return vc4_takes(inst, VC4_ADD, mux) || vc4_takes(inst, VC4_MUL, mux);
}

bool vc4_is_move(struct vc4_alu alu)
{
    static const bool KEEPS[VC4_OP_COUNT] = {
        [VC4_and] = true,  [VC4_or] = true,   [VC4_min] = true,   [VC4_max] = true,
        [VC4_fmin] = true, [VC4_fmax] = true, [VC4_v8min] = true, [VC4_v8max] = true};
    return KEEPS[alu.op] && alu.mux[0] == alu.mux[1];
}

/* The guide also has the mul unit stand in for an op whose condition is never. vc4asm's addendum
 * has found otherwise on the chip. */
enum vc4_unit vc4_flag_unit(union vc4_inst inst)
{
    return (vc4_is_alu(inst) ? inst.op_add == VC4_nop
                             : vc4_alu(inst, VC4_ADD).condition == COND_NEVER)
               ? VC4_MUL
               : VC4_ADD;
}

bool vc4_synchronizes(union vc4_inst inst)
{
    return vc4_is_semaphore(inst) || vc4_reads(inst, READ_MUTEX, READ_MUTEX) ||
           vc4_writes(inst, WRITE_MUTEX, WRITE_MUTEX);
}

/* Integers from -16 to 15, powers of two from 1/256 to 128, and for rotations -16 to -1 again. */
uint32_t vc4_small_immediate(unsigned code)
{
    enum { FIRST_FLOAT = 32, EXPONENT_OF_ONE = 127 };
    if (code >= FIRST_FLOAT && code < ROTATE_BY_R5)
        return (uint32_t)(EXPONENT_OF_ONE + sign_extend(code, 4)) << 23;
    return (uint32_t)sign_extend(code, 5);
}

static bool is_reserved(union vc4_inst inst)
{
    if (inst.sig == SIGNAL_branch)
        return inst.cond_br >= 4 * FLAG_COUNT && inst.cond_br != BRANCH_ALWAYS;
    bool has_bad_pack = inst.pm && inst.pack && inst.pack != PACK_COLOURS_OF_VC4ASM &&
                        (inst.pack < PACK_REPLICATED || inst.pack >= PACK_SATURATED);
    return has_bad_pack || (vc4_is_alu(inst) ? !vc4_ops[inst.op_add].name
                                             : inst.unpack == 2 || inst.unpack > LOAD_SEMAPHORE);
}

/* Programs signal the scoreboard out of habit, which does nothing outside a fragment shader. */
static bool is_for_graphics(union vc4_inst inst)
{
    return inst.sig == SIGNAL_thrsw || (inst.sig >= SIGNAL_lthrsw && inst.sig <= SIGNAL_ldcend) ||
           inst.sig == SIGNAL_loadam || vc4_reads(inst, READ_VARYING, READ_VARYING) ||
           vc4_reads(inst, READ_COORDINATE, READ_PIXEL_FLAGS) ||
           vc4_writes(inst, WRITE_UNIFORMS_ADDRESS + 1, WRITE_VPM - 1);
}

const char *vc4_refusal(union vc4_inst inst)
{
    if (inst.sig == SIGNAL_bkpt)
        return "this is a breakpoint, as is any memory that holds zeros and no code";
    if (is_reserved(inst))
        return "this is no instruction of VideoCore IV";
    if (is_for_graphics(inst))
        return "this is for fragment shaders, which heddle does not run";
    if (vc4_writes(inst, WRITE_TMU0 + 1, WRITE_TMU1 - 1) ||
        vc4_writes(inst, WRITE_TMU1 + 1, WRITE_TMU1 + 3))
        return "this samples a texture, and heddle's VideoCore IV has only lookups in memory";
    return NULL;
}
