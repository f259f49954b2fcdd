/* The host library of Vortex 2.0, which deals in device addresses. */
#include "doors/vortex/exported.h"

enum { GLOBAL_MEMORY, LOCAL_MEMORY };

int vx_dev_open(struct board **board)
{
    return board_open(VORTEX_2_0, board);
}

int vx_dev_caps(struct board *board, uint32_t id, uint64_t *value)
{
    REQUIRE(board);
    const uint64_t values[] = {FIRST_CAPABILITIES(&board->settings.machine),
                               board->registers[DCR_STARTUP], board_isa(board)};
    return answer(values, COUNT_OF(values), id, value);
}

int vx_mem_alloc(struct board *board, uint64_t size, int type, uint64_t *address)
{
    REQUIRE(board && (type == GLOBAL_MEMORY || type == LOCAL_MEMORY));
    return board_allocate(board, type == GLOBAL_MEMORY ? &board->global : &board->local, size,
                          address);
}

int vx_mem_info(struct board *board, int type, uint64_t *free_bytes, uint64_t *used_bytes)
{
    REQUIRE(board && (type == GLOBAL_MEMORY || type == LOCAL_MEMORY));
    board_tell_room(board, type == GLOBAL_MEMORY ? &board->global : &board->local, free_bytes,
                    used_bytes);
    return 0;
}

int vx_copy_to_dev(struct board *board, uint64_t address, const void *data, uint64_t size)
{
    return board_write(board, address, data, size);
}

int vx_copy_from_dev(struct board *board, void *data, uint64_t address, uint64_t size)
{
    return board_read(board, address, data, size);
}

int vx_dcr_write(struct board *board, uint32_t number, uint64_t value)
{
    REQUIRE(board && number < DCR_COUNT);
    board->registers[number] = (uint32_t)value;
    return 0;
}

/* Core -1 stands for all: the most cycles, or the sum of any other counter. */
int vx_perf_counter(struct board *board, int csr, int core, uint64_t *value)
{
    REQUIRE(board && value && core >= -1 && core < (int)board->settings.machine.cores);
    *value = 0;
    for (uint32_t i = 0; i < board->settings.machine.cores; i++) {
        uint64_t count =
            core == -1 || (uint32_t)core == i ? board_counter(board, (uint32_t)csr, i) : 0;
        *value = csr == CSR_mcycle ? MAX(*value, count) : *value + count;
    }
    return 0;
}
