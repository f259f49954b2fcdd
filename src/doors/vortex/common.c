/* The functions that are the same in every version of the host library. */
#include "doors/vortex/exported.h"

int vx_dev_close(struct board *board)
{
    REQUIRE(board);
    board_wait(board, UINT64_MAX);
    board_print_counters(board, stdout);
    return board_close(board);
}

int vx_ready_wait(struct board *board, uint64_t milliseconds)
{
    return board_wait(board, milliseconds);
}

int vx_dump_perf(struct board *board, FILE *stream)
{
    return board_print_counters(board, stream);
}
