/* The values that have names of their own. */
#include "target/vc4/syntax/value.h"

#include "target/vc4/syntax/constants.h"
#include "target/vc4/syntax/names.h"

#include <inttypes.h>

const char *vc4_kind_name(struct value value)
{
    static const char *const NAMES[] = {"an integer", "a float",     "a vector",
                                        "a register", "a semaphore", "a label"};
    return NAMES[value.kind];
}

bool vc4_word_of(struct value value, uint32_t *word, struct diag *diag)
{
    if (!is_number(value))
        return FAIL(diag, "expected a number, but this is %s%s", vc4_kind_name(value),
                    value.kind == A_LABEL ? "; only the distance between two is one" : "");
    *word = value.kind == A_FLOAT ? bits_of_float((float)value.real) : (uint32_t)value.integer;
    return value.kind == A_FLOAT || (value.integer >= INT32_MIN && value.integer <= UINT32_MAX) ||
           FAIL(diag, "%" PRId64 " does not fit in 32 bits", value.integer);
}

static bool take_prefix(struct token *name, const char *prefix)
{
    int length = (int)strlen(prefix);
    if (length > name->length || !starts_with(name->at, prefix))
        return false;
    *name = (struct token){name->at + length, name->length - length};
    return true;
}

static bool is_numbered(struct token name, const char *prefix, unsigned limit, uint8_t *number)
{
    if (!take_prefix(&name, prefix) || name.length < 1 || name.length > 2)
        return false;
    *number = 0;
    for (int i = 0; i < name.length; i++) {
        if (name.at[i] < '0' || name.at[i] > '9')
            return false;
        *number = (uint8_t)(*number * 10 + name.at[i] - '0');
    }
    return *number < limit;
}

/* Most of these are the guide's names, in table 14. */
static struct token usual_name(struct token name)
{
    /* clang-format off */
    static const char *const ALIASES[][2] = {
        {"nop", "-"}, {"interrupt", "irq"}, {"host_int", "irq"}, {"tmu_noswap", "tmurs"},
        {"uniform_read", "unif"}, {"uniforms_address", "unif_addr"}, {"varying_read", "vary"},
        {"element_number", "elem_num"}, {"qpu_number", "qpu_num"}, {"ms_flags", "ms_mask"},
        {"x_pixel_coord", "x_coord"}, {"y_pixel_coord", "y_coord"},
        {"quad_x", "x_coord"}, {"quad_y", "y_coord"}, {"tlb_stencil_setup", "stencil"},
        {"tlb_z", "tlbz"}, {"tlb_colour_ms", "tlbm"}, {"tlb_colour_all", "tlbc"},
        {"tlb_alpha_mask", "tlbam"}, {"vpm_read", "vpm"}, {"vpm_write", "vpm"},
        {"vpm_ld_busy", "vr_busy"}, {"vpm_st_busy", "vw_busy"},
        {"vpmvcd_rd_setup", "vr_setup"}, {"vpmvcd_wr_setup", "vw_setup"},
        {"vpm_ld_wait", "vr_wait"}, {"vpm_st_wait", "vw_wait"},
        {"vpm_ld_addr", "vr_addr"}, {"vpm_st_addr", "vw_addr"},
        {"mutex_acq", "mutex"}, {"mutex_acquire", "mutex"},
        {"mutex_rel", "mutex"}, {"mutex_release", "mutex"},
        {"sfu_recip", "recip"}, {"sfu_recipsqrt", "recipsqrt"}, {"sfu_exp", "exp"}, {"sfu_log", "log"},
        {"tmu0_s", "t0s"}, {"tmu0_t", "t0t"}, {"tmu0_r", "t0r"}, {"tmu0_b", "t0b"},
        {"tmu1_s", "t1s"}, {"tmu1_t", "t1t"}, {"tmu1_r", "t1r"}, {"tmu1_b", "t1b"},
    };
    /* clang-format on */
    for (size_t i = 0; i < COUNT_OF(ALIASES); i++)
        if (token_is(name, ALIASES[i][0]))
            return (struct token){ALIASES[i][1], (int)strlen(ALIASES[i][1])};
    return name;
}

static bool find_peripheral(struct token name, struct named_register *reg)
{
    name = usual_name(name);
    for (uint8_t address = FILE_SIZE; address < ADDRESSES && !reg->files; address++)
        for (enum vc4_file file = FILE_A; file <= FILE_B; file++) {
            reg->address = address;
            reg->is_readable |= token_is(name, vc4_address_name(false, address, file));
            reg->is_writable |= token_is(name, vc4_address_name(true, address, file));
            if (token_is(name, vc4_address_name(reg->is_writable, address, file)))
                reg->files |= 1 << file;
        }
    reg->is_accumulator = reg->address == WRITE_R5;
    reg->is_readable |= reg->is_accumulator || reg->address == READ_NOTHING;
    return reg->files;
}

bool vc4_register_named(struct token name, struct value *value)
{
    uint8_t number;
    *value = (struct value){A_REGISTER, .reg = {0}};
    if (is_numbered(name, "r", MUX_A, &number))
        value->reg =
            (struct named_register){WRITE_R0 + number, IN_BOTH, true, true, number < MUX_R4};
    else if (is_numbered(name, "ra", ADDRESSES, &number))
        value->reg = (struct named_register){number, IN_A, false, true, true};
    else if (is_numbered(name, "rb", ADDRESSES, &number))
        value->reg = (struct named_register){number, IN_B, false, true, true};
    else if (is_numbered(name, "sacq", SEMAPHORES, &number))
        *value = (struct value){A_SEMAPHORE, .integer = number + SEMAPHORE_ACQUIRES};
    else if (is_numbered(name, "srel", SEMAPHORES, &number))
        *value = (struct value){A_SEMAPHORE, .integer = number};
    else
        return find_peripheral(name, &value->reg);
    return true;
}

bool vc4_packing_named(struct token name, struct packing *packing)
{
    uint8_t mode = 0;
    if (take_prefix(&name, "8888") || take_prefix(&name, REPLICATED_BYTE))
        mode = PACK_REPLICATED;
    else
        while (mode < PACKINGS && !take_prefix(&name, vc4_packing_names[mode]))
            mode++;
    *packing = (struct packing){mode, take_prefix(&name, "s")};
    packing->type = (char)(take_prefix(&name, "i") ? 'i' : take_prefix(&name, "f") ? 'f' : 0);
    return mode < PACKINGS && !name.length;
}
