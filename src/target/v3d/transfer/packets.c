#include "target/v3d/transfer/packets.h"

#include "base/table.h"
#include "target/v3d/image/formats.h"

struct branch_target {
    uint32_t key;
};

/* With its code; 0 for one that draws. Where the tiles' size is not stated, a clear has flags. */
static unsigned packet_size(const struct v3d_version *version, unsigned code)
{
#define AS_SIZE(name, code, size) [code] = 1 + (size),
    static const uint8_t SIZES[256] = {PACKETS(AS_SIZE)};
    return SIZES[code] + (code == PACKET_CLEAR && !version->states_tile_size);
}

/* Moves the list's start past it. */
static bool read_packet(struct transfer *transfer, struct control_list *list, struct packet *packet)
{
    const uint8_t *host = memory_reach_own(transfer->memory, list->start, 1);
    unsigned code = host ? *host : PACKET_NOP, size = packet_size(transfer->version, code);
    if (!size)
        return FAIL(&transfer->refusal,
                    "a job draws, and heddle has no graphics pipeline. If the program has no draw "
                    "call, it has probably copied or cleared part of an image, or blitted one "
                    "(vkCmdCopyBufferToImage, vkCmdCopyImageToBuffer, vkCmdCopyImage, "
                    "vkCmdBlitImage, glBlitFramebuffer, glReadPixels), which Mesa does by drawing. "
                    "Copy whole mip levels, or use a compute shader");
    if (!memory_reach_own(transfer->memory, list->start, size))
        return FAIL(&transfer->refusal, "a control list goes on at 0x%08x, outside every buffer",
                    list->start);
    *packet = (struct packet){code};
    memcpy(packet->fields, transfer->memory->base + list->start + 1, size - 1);
    list->start += size;
    return true;
}

static bool is_last(enum packet_code code)
{
    return code == PACKET_HALT || code == PACKET_RETURN || code == PACKET_END_OF_RENDERING;
}

/* No branch has a condition, so a list that comes to a place again never ends. */
bool packets_walk(struct transfer *transfer, struct control_list list,
                  bool (*take)(void *context, const struct packet *packet), void *context)
{
    TABLE(struct branch_target) targets = {0};
    struct packet packet = {PACKET_NOP};
    bool is_fine = true;
    while (is_fine && list.start != list.end && !is_last(packet.code)) {
        is_fine = read_packet(transfer, &list, &packet) && take(context, &packet);
        if (!is_fine || packet.code != PACKET_BRANCH)
            continue;
        list.start = bits_at(packet.fields, 0, 32);
        if (TABLE_FIND(targets, &list.start))
            is_fine = FAIL(&transfer->refusal, "a control list loops at 0x%08x", list.start);
        else if (!TABLE_ADD(targets, (struct branch_target){list.start}))
            is_fine = FAIL_NO_MEMORY(&transfer->refusal);
    }
    TABLE_FREE(targets);
    return is_fine;
}

static bool ignore(void *context, const struct packet *packet)
{
    (void)context;
    (void)packet;
    return true;
}

bool transfer_bin(struct transfer *transfer, struct control_list list)
{
    return packets_walk(transfer, list, ignore, NULL);
}
