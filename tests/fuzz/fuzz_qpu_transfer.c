/* What a driver writes for the V3D beside code: a control list, the TFU's registers, and the
 * records of a texture and its sampler. The first byte chooses the version. The input lies at the
 * start of the only buffer. */
#include "fuzz.h"
#include "target/v3d/image/state.h"
#include "target/v3d/transfer/transfer.h"

enum { BUFFER_SIZE = 64 << 10 };

static void read_texture(const struct v3d_version *version, const uint8_t *records, unsigned axes)
{
    struct v3d_texture texture;
    if (!texture_from_state(&texture, version, records, axes))
        return;
    (void)sampler_from_state(&texture, version, records + STATE_BYTES);
    assert(texture.last_level < MOST_LEVELS);
    for (uint32_t level = 0; level <= MOST_LEVELS; level++) {
        struct texel_place place = {.level = level};
        if (texture_holds(&texture, &place))
            (void)texel_address(&texture, &place);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    unsigned choice = fuzz_choice(&data, &size);
    const struct v3d_version *version = &v3d_versions[choice % V3D_VERSIONS];
    struct memory memory;
    bool is_open = memory_open(&memory, &(struct diag){0});
    assert(is_open);
    uint32_t start = memory_allocate(&memory, BUFFER_SIZE, true),
             length = (uint32_t)MIN(size, (size_t)BUFFER_SIZE);
    uint8_t *buffer = memcpy(memory.base + start, data, length);
    read_texture(version, buffer, 1 + choice / V3D_VERSIONS % 3);

    struct tfu_job registers;
    memcpy(&registers, buffer, sizeof registers);
    struct transfer list = {version, &memory}, tfu = list;
    bool is_rendered = transfer_render(&list, (struct control_list){start, start + length}),
         is_formatted = transfer_format(&tfu, &registers);
    assert((is_rendered || list.refusal.message[0]) && (is_formatted || tfu.refusal.message[0]));
    memory_close(&memory);
    return 0;
}
