/* The functions that the host libraries of 1.x and 2.0 have in common. */
#include "doors/vortex/exported.h"

int vx_mem_free(struct board *board, uint64_t address)
{
    return board_free(board, address);
}

int vx_start(struct board *board)
{
    REQUIRE(board);
    return board_start(board, board->registers[DCR_STARTUP], 0);
}

static int upload(struct board *board, const void *content, uint64_t size, const char *path)
{
    struct image image;
    int error = board_inspect_kernel(board, &image, IMAGE_BIN, content, size, path);
    image_free(&image);
    return error ? error : board_write(board, board->registers[DCR_STARTUP], content, size);
}

int vx_upload_kernel_bytes(struct board *board, const void *content, uint64_t size)
{
    return upload(board, content, size, NULL);
}

int vx_upload_kernel_file(struct board *board, const char *path)
{
    struct bytes file = {0};
    int error = read_file(path, &file) ? -1 : upload(board, bytes_text(&file), file.size, path);
    bytes_free(&file);
    return error;
}
