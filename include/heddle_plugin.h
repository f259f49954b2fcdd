/* Plug-ins: your own instructions and counters for Vortex. docs/plugins.md has an example.
 *
 * A plug-in is a shared library that defines `heddle_plugin`. It links with nothing of heddle's. */
#ifndef HEDDLE_PLUGIN_H
#define HEDDLE_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Later versions of heddle go on loading the plug-ins of earlier ones. */
#define HEDDLE_PLUGIN_VERSION 1

/* A warp, as it executes one of the plug-in's instructions. These may write to `result`,
 * `upper_result` and `counters`, and must leave the struct as it is. */
struct heddle_warp {
    uint32_t word;     /* the instruction */
    int32_t immediate; /* its operand j or q */
    uint32_t core, number;
    uint32_t lanes, mask; /* how many a warp has, and a bit for each that is active */

    /* Registers, as arrays by lane: rs1, rs2 and rs3, and rd. Only the results of active lanes are
     * kept. A float is its bits. */
    const uint32_t *source[3];
    uint32_t *result;
    /* Their upper words with xlen=64, and otherwise zeros. That of the result is NULL unless the
     * instruction is wide; without it, the sign is extended. */
    const uint32_t *upper_source[3];
    uint32_t *upper_result;

    /* One lane's access to memory. After a fault these give false, and the run ends. */
    bool (*load)(struct heddle_warp *warp, unsigned lane, uint64_t address, void *to, size_t size);
    bool (*store)(struct heddle_warp *warp, unsigned lane, uint64_t address, const void *from,
                  size_t size);

    uint64_t *counters; /* this core's, in the order of the plug-in's list */
};

/* The unit whose issue port an instruction takes. */
enum heddle_unit { HEDDLE_UNIT_ALU, HEDDLE_UNIT_FPU, HEDDLE_UNIT_SFU, HEDDLE_UNIT_LSU };

/* The fields of an encoding. The opcode is one of RISC-V's custom ones: 0x0b, 0x2b, 0x5b or 0x7b.
 */
#define HEDDLE_ENCODING(opcode, funct3, funct7) \
    ((uint32_t)(opcode) | (uint32_t)(funct3) << 12 | (uint32_t)(funct7) << 25)

struct heddle_instruction {
    const char *name;
    uint32_t encoding; /* all bits that no operand covers must match */
    /* As they are listed, such as "d,s,t" or "D,j(s)". The letters d, s, t and r are x registers in
     * rd, rs1, rs2 and rs3, and the capitals are f registers. j is an immediate as in addi, and q
     * as in sw. Letters after a '|' are fields that may hold anything. */
    const char *operands;
    /* It may be called from several threads at once, for different cores. */
    void (*execute)(struct heddle_warp *warp);
    enum heddle_unit unit;
    uint32_t latency; /* cycles in the unit, as 1 for an add; those of its accesses come on top */
    bool is_wide;     /* it sets upper_result */
};

struct heddle_counter {
    const char *name;
    /* A program reads it from this CSR, from 0xb03 to 0xb1f, and its upper word 0x80 further on.
     * With 0 it is only reported. */
    uint32_t csr;
    /* The instructions that each add to it, as a pattern for their names, such as "fmadd.*". With
     * NULL, only the plug-in's own code adds to it. */
    const char *instructions;
    bool counts_lanes; /* each adds its active lanes, and not 1 */
};

struct heddle_plugin {
    uint32_t version; /* HEDDLE_PLUGIN_VERSION */
    /* Each list ends with an entry that has no name, or is NULL. */
    const struct heddle_instruction *instructions;
    const struct heddle_counter *counters;
};

extern const struct heddle_plugin heddle_plugin;

#ifdef __cplusplus
}
#endif

#endif
