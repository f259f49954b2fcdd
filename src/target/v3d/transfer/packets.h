/* Reads a control list: a row of packets, each a code of one byte and its fields. */
#pragma once

#include "target/v3d/transfer/transfer.h"

/* Name, code, and the bytes after the code. All others are for drawing. */
/* clang-format off */
#define PACKETS(X) \
    X(HALT, 0, 0) X(NOP, 1, 0) X(FLUSH, 4, 0) X(FLUSH_ALL_STATE, 5, 0) X(START_BINNING, 6, 0) \
    X(INCREMENT_SEMAPHORE, 7, 0) X(WAIT_ON_SEMAPHORE, 8, 0) X(END_OF_RENDERING, 13, 0) \
    X(BRANCH, 16, 4) X(RETURN, 18, 0) X(FLUSH_VCD_CACHE, 19, 0) X(GENERIC_TILE_LIST, 20, 8) \
    X(IMPLICIT_TILE_LIST, 21, 1) X(SUPERTILE, 23, 2) X(CLEAR, 25, 0) X(END_OF_LOADS, 26, 0) \
    X(END_OF_TILE, 27, 0) X(STORE, 29, 12) X(LOAD, 30, 12) X(INSTANCE, 54, 4) \
    X(PRIMITIVE_FORMAT, 56, 1) X(OCCLUSION_COUNTER, 92, 4) X(CLIP_WINDOW, 107, 8) \
    X(LAYERS, 119, 1) X(BINNING_MODE, 120, 8) X(RENDERING_MODE, 121, 8) X(SUPERTILE_SIZE, 122, 8) \
    X(TILE_LIST_BASE, 123, 4) X(TILE, 124, 3) X(IMPLICIT_TILE, 125, 0) X(BLOCK_SIZE, 126, 1)
/* clang-format on */

#define AS_CODE(name, code, size) PACKET_##name = (code),
enum packet_code { PACKETS(AS_CODE) };
#undef AS_CODE

struct packet {
    enum packet_code code;
    uint8_t fields[12];
};

/* Passes each packet of a list to a function, and follows branches. False if that fails, or the
 * list cannot be read. */
bool packets_walk(struct transfer *transfer, struct control_list list,
                  bool (*take)(void *context, const struct packet *packet), void *context);
