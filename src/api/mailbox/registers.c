/* The V3D's registers, as section 10 of the guide has them. Those that are not named here keep what
 * is written.
 *
 * The chip starts each program as it is requested, but a job's programs wait for one another. So
 * they are gathered, and run when the host asks how far they are. */
#include "api/mailbox/device.h"

#include "engine/pool.h"

#include <unistd.h>

enum {
    IDENT0 = 0x000,
    IDENT1 = 0x004,
    IDENT2 = 0x008,
    L2CACTL = 0x020,
    SLCACTL = 0x024,
    SRQPC = 0x430,
    SRQUA = 0x434,
    SRQCS = 0x43c,
    DBQITC = 0xe30,
};

/* For a host that never asks, and watches its memory instead. */
static const uint64_t LONGEST_WAIT = SECOND;

/* A job that has failed counts as done too, or its host might poll for ever. */
void pi_run_queue(struct pi_device *device)
{
    struct pi_registers *registers = &device->registers;
    uint32_t count = registers->queued;
    if (!count)
        return;
    if (!device->enablings)
        pi_misuse(device, "qpu_enable", NOT_ENABLED);
    pi_launch(device, registers->queue, count, device->kept_caches, 0);
    registers->queued = 0;
    registers->completed += count;
    registers->words[DBQITC / 4] |= vc4_interrupts(device->launcher.gpu);
}

static void *await_idleness(void *context)
{
    struct pi_device *device = context;
    for (bool is_waiting = true; is_waiting;) {
        usleep(LONGEST_WAIT / 4 / 1000);
        pthread_mutex_lock(&device->lock);
        if (now() - device->registers.last_request >= LONGEST_WAIT)
            pi_run_queue(device);
        is_waiting = device->registers.has_timer = device->registers.queued;
        pthread_mutex_unlock(&device->lock);
    }
    return NULL;
}

static void request(struct pi_device *device, uint32_t code)
{
    struct pi_registers *registers = &device->registers;
    if (registers->queued == VC4_MOST_REQUESTS)
        pi_run_queue(device);
    registers->queue[registers->queued++] = (struct vc4_request){registers->words[SRQUA / 4], code};
    registers->requested++;
    registers->last_request = now();
    registers->has_timer = registers->has_timer || thread_start(NULL, await_idleness, device);
}

uint32_t pi_read_register(struct pi_device *device, uint32_t offset)
{
    const struct pi_registers *registers = &device->registers;
    if (offset == SRQCS || offset == DBQITC)
        pi_run_queue(device);
    switch (offset) {
    case IDENT0: return 2 << 24 | 'D' << 16 | '3' << 8 | 'V';
    case IDENT1: return 0xc1102401 | (uint32_t)divide_up(device->settings.machine.cores, 4) << 4;
    case IDENT2: return 0x121;
    case L2CACTL: return 1;
    case SRQCS: return (uint32_t)registers->completed << 16 | (uint32_t)registers->requested << 8;
    default: return registers->words[offset % V3D_REGISTERS_SIZE / 4];
    }
}

/* A kind of cache counts as cleared once that of the first slice is. */
static void clear_caches(struct pi_device *device, uint32_t value)
{
    pi_run_queue(device);
    device->kept_caches &=
        ~((value & 1 ? VC4_KEEPS_CODE : 0U) | (value >> 8 & 1 ? VC4_KEEPS_UNIFORMS : 0U) |
          (value >> 16 & 1 ? VC4_KEEPS_LOOKUPS : 0U));
}

void pi_write_register(struct pi_device *device, uint32_t offset, uint32_t value)
{
    struct pi_registers *registers = &device->registers;
    switch (offset) {
    case SLCACTL: clear_caches(device, value); break;
    case SRQPC: request(device, value); break;
    case SRQCS:
        registers->requested = value >> 8 & 1 ? 0 : registers->requested;
        registers->completed = value >> 16 & 1 ? 0 : registers->completed;
        break;
    case DBQITC: registers->words[DBQITC / 4] &= ~value; break;
    default: registers->words[offset % V3D_REGISTERS_SIZE / 4] = value;
    }
}
