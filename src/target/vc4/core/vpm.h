/* Which bytes of the VPM and of memory a setup stands for, as section 7 of the guide has it.
 * Programs see 64 rows of 16 words, and addresses wrap there. */
#pragma once

#include "target/vc4/isa/isa.h"

enum { VPM_ROW = 4 * VC4_LANES, VPM_ROWS = 64, VPM_SIZE = VPM_ROWS * VPM_ROW };

/* A setup of reads or writes by a QPU. Its address is that of the next. */
union vpm_block {
    uint32_t word;
    struct {
        uint32_t address : 8, size : 2, is_laned : 1, is_horizontal : 1, stride : 6, : 2, count : 4;
    };
};

enum { READ_QUEUE = 2 };

/* Each QPU has its own. Those of DMA are by enum vc4_file. */
struct vpm_setups {
    union vpm_block write, reads[READ_QUEUE];
    uint32_t reads_left[READ_QUEUE]; /* 0 for a free place */
    uint32_t dma[2], dma_strides[2];
    bool has_write, has_dma[2];
};

enum vpm_setup_kind { SETUP_BLOCK, SETUP_DMA, SETUP_DMA_STRIDE, SETUP_RESERVED };

enum vpm_setup_kind vpm_setup_kind(enum vc4_file file, uint32_t word);
/* One for reads is dropped if the queue is full. */
void vpm_set_up(struct vpm_setups *setups, enum vc4_file file, uint32_t word);

static inline unsigned vpm_element_size(union vpm_block block)
{
    return 1U << MIN(block.size, 2U);
}

/* Of one lane's element, in bytes. */
uint32_t vpm_block_offset(union vpm_block block, unsigned lane);

/* These two move on to the next vector. Without a setup, a read gives zeros. */
void vpm_read(const uint8_t *vpm, struct vpm_setups *setups, uint32_t to[VC4_LANES]);
void vpm_write(uint8_t *vpm, struct vpm_setups *setups, const uint32_t from[VC4_LANES]);

/* A transfer of rows in memory, of elements of `size` bytes. */
struct vpm_dma {
    bool is_store, is_horizontal, is_packed; /* the last: its rows follow one another in the VPM */
    uint32_t address, pitch;
    uint32_t rows, columns, size;
    uint32_t x, y, part, y_pitch; /* `part` chooses among the narrow vectors in a wide one */
};

struct vpm_dma vpm_dma_of(const struct vpm_setups *setups, enum vc4_file file, uint32_t address);
/* Of one element, in bytes. The first may lie beyond the VPM, and the second wraps. */
uint32_t vpm_dma_place(const struct vpm_dma *dma, uint32_t row, uint32_t column);

static inline uint32_t vpm_dma_offset(const struct vpm_dma *dma, uint32_t row, uint32_t column)
{
    return vpm_dma_place(dma, row, column) % VPM_SIZE;
}

/* Moves one row, which lies at `memory`. */
void vpm_dma_move(uint8_t *vpm, const struct vpm_dma *dma, uint32_t row, uint8_t *memory);
