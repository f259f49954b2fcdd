/* Instructions of VideoCore IV, run for a while under each tool; or a message to the mailbox, which
 * may launch what follows it. The first byte chooses. */
#include "api/mailbox/device.h"
#include "fuzz.h"
#include "listener.h"

#include <unistd.h>

enum { BUFFER_SIZE = 64 << 10, LARGEST_MESSAGE = 256 };

/* At so slow a clock, a job's limit of time is soon reached. */
static void open_device(struct pi_device *device, unsigned tool)
{
    static struct machine machine;
    struct diag diag;
    bool is_open = machine.cores || machine_load(&machine, vc4_isa.model, &diag);
    machine.cores = 2;
    machine.clock_mhz = 1;
    machine.global_memory = 64 << 20;
    device->settings = (struct settings){machine,
                                         .threads = 1,
                                         .timeout = SECOND / 10,
                                         .engine = ENGINE_INTERPRETER,
                                         .checks = tool == 1,
                                         .journal.listener = fuzz_listener,
                                         .profiles = tool == 2};
    is_open = is_open && memory_open(&device->memory, &diag) && pi_open_memory(device) &&
              launcher_open(&device->launcher, &device->settings,
                            (struct gpu_setup){.isa = &vc4_isa, .memory = &device->memory}, &diag);
    assert(is_open);
}

/* The uniforms all point at themselves. */
static void launch(struct pi_device *device, const uint8_t *data, size_t size, uint32_t count)
{
    uint32_t code = pi_allocate(device, (uint32_t)size + 1, 0, 0)->address,
             buffer = pi_allocate(device, BUFFER_SIZE, 0, 0)->address;
    memcpy(device->memory.base + code, data, size);
    for (uint32_t i = 0; i < GUEST_PAGE; i += sizeof buffer)
        memcpy(device->memory.base + buffer + i, &buffer, sizeof buffer);
    struct vc4_request requests[] = {{buffer, code}, {buffer, code}, {buffer, code}};
    pi_launch(device, requests, count, VC4_NEEDS_INTERRUPT, 10);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    unsigned choice = fuzz_choice(&data, &size);
    struct pi_device *device = calloc(1, sizeof *device);
    uint32_t message[LARGEST_MESSAGE] = {0};
    open_device(device, choice % 3);
    launch(device, data, MIN(size, (size_t)BUFFER_SIZE), 1 + choice / 3 % 3);
    if (choice & 0x80)
        pi_answer(device, memcpy(message, data, MIN(size, sizeof message)),
                  (uint32_t)MAX(MIN(size, sizeof message) / 4, 2U));
    launcher_close(&device->launcher);
    memory_close(&device->memory);
    close(device->memory_file);
    ARRAY_FREE(device->buffers);
    free(device);
    return 0;
}
