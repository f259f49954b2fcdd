/* USC code: decoded, listed, translated and run. The first byte chooses the tool. Its descriptors
 * all name one buffer. */
#include "rogue_launch.h"

enum { BUFFER_SIZE = 64 << 10, DESCRIPTORS = 16 };

static void run(const struct usc_shader *shader, unsigned choice)
{
    struct address_space space;
    bool is_open = address_space_open(&space, &(struct diag){0}) &&
                   memory_allocate_at(&space.memory, (uint32_t)GENERAL_START, BUFFER_SIZE);
    assert(is_open);
    struct usc_dispatch dispatch = {&space.memory,
                                    shader,
                                    {{{BANK_INPUT, 0, PRESET_AXES + 1}, {BANK_COEFFICIENT, 0, 1}}},
                                    .groups = {2, 1, 1},
                                    .group_size = 48,
                                    .registers = 32,
                                    .common_bytes = 2048};
    for (size_t i = 0; i < DESCRIPTORS; i++)
        memcpy(dispatch.parameters.shared + 4 * i, (uint64_t[]){GENERAL_START, BUFFER_SIZE}, 16);
    struct launcher launcher;
    struct settings settings;
    open_launcher(&launcher, &settings, choice, &space.memory);
    run_briefly(&launcher, &settings, &dispatch);
    launcher_close(&launcher);
    address_space_close(&space);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    unsigned choice = fuzz_choice(&data, &size);
    struct usc_shader shader;
    struct diag diag = {0};
    if (explained(usc_shader_read(&shader, data, size, &diag), &diag))
        run(&shader, choice);
    usc_shader_free(&shader);
    return 0;
}
