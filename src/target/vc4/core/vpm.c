#include "target/vc4/core/vpm.h"

union load_setup {
    uint32_t word;
    struct {
        uint32_t x : 4, y : 7, is_vertical : 1, vpitch : 4, rows : 4, columns : 4, mpitch : 4,
            mode : 3;
    };
};

union store_setup {
    uint32_t word;
    struct {
        uint32_t mode : 3, x : 4, y : 7, is_horizontal : 1, : 1, columns : 7, rows : 7;
    };
};

/* The guide gives a stride 13 bits. GPU_FFT stores, and py-videocore loads, with more. */
enum { STRIDE = 0xffff, STORE_IS_PACKED = 1 << 16 };

/* Of a field in which 0 stands for one more than the largest number. */
static uint32_t count_in(uint32_t field, unsigned width)
{
    return field ? field : 1U << width;
}

enum vpm_setup_kind vpm_setup_kind(enum vc4_file file, uint32_t word)
{
    if (word >> 30 < 2)
        return word >> 30 ? SETUP_RESERVED : SETUP_BLOCK;
    return (file == FILE_A ? word >> 28 == 9 : word >> 30 == 3) ? SETUP_DMA_STRIDE : SETUP_DMA;
}

static void queue_reads(struct vpm_setups *setups, union vpm_block block)
{
    unsigned place = setups->reads_left[0] != 0;
    if (setups->reads_left[place])
        return;
    setups->reads[place] = block;
    setups->reads_left[place] = count_in(block.count, 4);
}

void vpm_set_up(struct vpm_setups *setups, enum vc4_file file, uint32_t word)
{
    enum vpm_setup_kind kind = vpm_setup_kind(file, word);
    if (kind == SETUP_DMA) {
        setups->dma[file] = word;
        setups->has_dma[file] = true;
    } else if (kind == SETUP_DMA_STRIDE) {
        setups->dma_strides[file] = word;
    } else if (kind == SETUP_BLOCK && file == FILE_A) {
        queue_reads(setups, (union vpm_block){word});
    } else if (kind == SETUP_BLOCK) {
        setups->write.word = word;
        setups->has_write = true;
    }
}

/* So many bytes along a row, or down a column, from a word. */
static uint32_t offset_from(uint32_t x, uint32_t y, bool is_horizontal, uint32_t bytes)
{
    uint32_t along = is_horizontal ? bytes : bytes / 4 * VPM_ROW + bytes % 4;
    return y * VPM_ROW + x * 4 + along;
}

uint32_t vpm_block_offset(union vpm_block block, unsigned lane)
{
    uint32_t size = vpm_element_size(block), vector = block.address * size / 4,
             part = block.address % (4 / size),
             bytes = block.is_laned ? 4 * lane + part * size : (part * VC4_LANES + lane) * size;
    vector %= VPM_ROWS;
    return block.is_horizontal ? offset_from(0, vector, true, bytes)
                               : offset_from(vector % 16, vector / 16 * 16, false, bytes);
}

static void advance(union vpm_block *block)
{
    block->address += count_in(block->stride, 6);
}

/* The bytes from one lane's word to the next; 0 for narrower elements. */
static uint32_t word_step(union vpm_block block)
{
    return vpm_element_size(block) < 4 ? 0 : block.is_horizontal ? 4 : VPM_ROW;
}

void vpm_read(const uint8_t *vpm, struct vpm_setups *setups, uint32_t to[VC4_LANES])
{
    union vpm_block block = setups->reads[0];
    memset(to, 0, VPM_ROW);
    if (!setups->reads_left[0])
        return;
    const uint8_t *first = vpm + vpm_block_offset(block, 0);
    size_t step = word_step(block);
    for (unsigned lane = 0; lane < VC4_LANES; lane++)
        if (LIKELY(step))
            memcpy(&to[lane], first + lane * step, sizeof *to);
        else
            memcpy(&to[lane], vpm + vpm_block_offset(block, lane), vpm_element_size(block));
    advance(&setups->reads[0]);
    if (--setups->reads_left[0])
        return;
    setups->reads[0] = setups->reads[1];
    setups->reads_left[0] = setups->reads_left[1];
    setups->reads_left[1] = 0;
}

void vpm_write(uint8_t *vpm, struct vpm_setups *setups, const uint32_t from[VC4_LANES])
{
    union vpm_block block = setups->write;
    uint8_t *first = vpm + vpm_block_offset(block, 0);
    size_t step = word_step(block);
    for (unsigned lane = 0; lane < VC4_LANES; lane++)
        if (LIKELY(step))
            memcpy(first + lane * step, &from[lane], sizeof *from);
        else
            memcpy(vpm + vpm_block_offset(block, lane), &from[lane], vpm_element_size(block));
    advance(&setups->write);
}

static struct vpm_dma with_mode(struct vpm_dma dma, uint32_t mode, uint32_t address)
{
    dma.size = mode >= 4 ? 1 : mode >= 2 ? 2 : 4;
    dma.part = mode % (4 / dma.size);
    dma.address = address & -dma.size;
    return dma;
}

struct vpm_dma vpm_dma_of(const struct vpm_setups *setups, enum vc4_file file, uint32_t address)
{
    uint32_t stride = setups->dma_strides[file];
    union load_setup load = {setups->dma[file]};
    union store_setup store = {setups->dma[file]};
    if (file == FILE_A)
        return with_mode(
            (struct vpm_dma){false, !load.is_vertical,
                             .pitch = load.mpitch ? 8U << load.mpitch : stride & STRIDE,
                             count_in(load.rows, 4), count_in(load.columns, 4), .x = load.x, load.y,
                             .y_pitch = count_in(load.vpitch, 4)},
            load.mode, address);
    struct vpm_dma dma =
        with_mode((struct vpm_dma){true, store.is_horizontal, stride & STORE_IS_PACKED,
                                   .rows = count_in(store.rows, 7), count_in(store.columns, 7),
                                   .x = store.x, store.y},
                  store.mode, address);
    dma.pitch = dma.columns * dma.size + (stride & STRIDE);
    return dma;
}

/* Even where rows are packed, each starts a vector: QPULib stores a column that way. */
static uint32_t store_offset(const struct vpm_dma *dma, uint32_t row, uint32_t column)
{
    uint32_t vector = dma->part +
                      (dma->is_packed ? row * (uint32_t)divide_up(dma->columns, VC4_LANES) : 0),
             bytes = (vector * VC4_LANES + column) * dma->size,
             line = dma->is_packed ? bytes / VPM_ROW : row;
    bytes = dma->is_packed ? bytes % VPM_ROW : bytes;
    if (dma->is_horizontal)
        return offset_from(dma->x, dma->y + line, true, bytes);
    return offset_from((dma->x + line) % 16, dma->y + (dma->x + line) / 16 * 16, false, bytes);
}

uint32_t vpm_dma_place(const struct vpm_dma *dma, uint32_t row, uint32_t column)
{
    if (dma->is_store)
        return store_offset(dma, row, column);
    uint32_t parts = 4 / dma->size, place = dma->part + row * dma->y_pitch;
    return offset_from(dma->x, dma->y + place / parts, dma->is_horizontal,
                       (place % parts * VC4_LANES + column) * dma->size);
}

/* A row that lies in one piece moves at once. */
void vpm_dma_move(uint8_t *vpm, const struct vpm_dma *dma, uint32_t row, uint8_t *memory)
{
    size_t length = (size_t)dma->columns * dma->size,
           piece = dma->is_horizontal && vpm_dma_offset(dma, row, 0) + length <= VPM_SIZE
                       ? length
                       : dma->size;
    for (size_t done = 0, column = 0; done < length; done += piece, column++) {
        uint8_t *own = vpm + vpm_dma_offset(dma, row, (uint32_t)column);
        memcpy(dma->is_store ? memory + done : own, dma->is_store ? own : memory + done, piece);
    }
}
