/* The firmware's property interface, which /dev/vcio passes messages to. A message is words: its
 * size, a status, and tags up to a 0. A tag has its number, its room, a length, and then its
 * values, which the answer replaces. */
#include "api/mailbox/device.h"

#include <errno.h>
#include <sys/ioctl.h>

static const uint32_t ANSWERED = 0x80000000, MALFORMED = 0x80000001, TIMED_OUT = 0x80000000;

enum { MOST_VALUES = 4, LARGEST_MESSAGE = 1 << 16 };

/* Each of these gets the values, and leaves its answer there. */
static void tell_revision(struct pi_device *device, uint32_t values[MOST_VALUES])
{
    (void)device;
    values[0] = PI_3_REVISION;
}

static void tell_memory(struct pi_device *device, uint32_t values[MOST_VALUES])
{
    values[0] = 0;
    values[1] = (uint32_t)device->memory.end;
}

static void tell_clock(struct pi_device *device, uint32_t values[MOST_VALUES])
{
    enum { CORE_CLOCK = 4, V3D_CLOCK };
    values[1] = values[0] == CORE_CLOCK || values[0] == V3D_CLOCK
                    ? device->settings.machine.clock_mhz * 1000000
                    : 0;
}

static void allocate(struct pi_device *device, uint32_t values[MOST_VALUES])
{
    static const uint32_t ALIASES[] = {0, UNCACHED_ALIAS, 0x80000000, 0x40000000};
    const struct pi_buffer *buffer =
        pi_allocate(device, values[0], values[1], ALIASES[values[2] >> 2 & 3]);
    values[0] = buffer ? buffer->handle : 0;
}

static struct pi_buffer *buffer_for(struct pi_device *device, const char *call, uint32_t handle)
{
    struct pi_buffer *buffer = pi_buffer(device, handle);
    if (!buffer)
        pi_misuse(device, call, "%u is the handle of no buffer, or of one that has been freed",
                  handle);
    return buffer;
}

static void lock(struct pi_device *device, uint32_t values[MOST_VALUES])
{
    const struct pi_buffer *buffer = buffer_for(device, "mem_lock", values[0]);
    values[0] = buffer ? buffer->address : 0;
}

static void unlock(struct pi_device *device, uint32_t values[MOST_VALUES])
{
    values[0] = !buffer_for(device, "mem_unlock", values[0]);
}

static void release(struct pi_device *device, uint32_t values[MOST_VALUES])
{
    struct pi_buffer *buffer = buffer_for(device, "mem_free", values[0]);
    if (buffer)
        pi_free(device, buffer);
    values[0] = !buffer;
}

/* The firmware clears the V3D's caches for each job. */
static void execute(struct pi_device *device, uint32_t values[MOST_VALUES])
{
    uint32_t count = values[0], most = device->settings.machine.cores;
    struct vc4_request requests[VC4_MOST_QPUS];
    const uint8_t *table =
        memory_reach_own(&device->memory, values[1] & BUS_MASK, count * sizeof *requests);
    values[0] = TIMED_OUT;
    if (count - 1 >= most)
        pi_misuse(device, "execute_qpu", "it asks for %u QPUs, and there are %u", count, most);
    else if (!table)
        pi_misuse(device, "execute_qpu", "its table at 0x%08x is outside every buffer", values[1]);
    else if (pi_launch(device, memcpy(requests, table, count * sizeof *requests), count,
                       VC4_NEEDS_INTERRUPT, values[3]))
        values[0] = 0;
    if (!device->enablings)
        pi_misuse(device, "qpu_enable", NOT_ENABLED);
}

static void enable(struct pi_device *device, uint32_t values[MOST_VALUES])
{
    device->enablings = values[0] ? device->enablings + 1 : MAX(device->enablings, 1U) - 1;
    device->kept_caches = device->enablings ? device->kept_caches : 0;
    device->has_launched = device->enablings && device->has_launched;
    values[0] = 0;
}

static const struct property {
    uint32_t tag, answers; /* the second in words */
    void (*run)(struct pi_device *device, uint32_t values[MOST_VALUES]);
} PROPERTIES[] = {
    {0x10002, 1, tell_revision}, {0x10006, 2, tell_memory}, {0x30002, 2, tell_clock},
    {0x30004, 2, tell_clock},    {0x3000c, 1, allocate},    {0x3000d, 1, lock},
    {0x3000e, 1, unlock},        {0x3000f, 1, release},     {0x30011, 1, execute},
    {0x30012, 1, enable},
};

/* As the firmware does, it leaves a tag that it does not know without an answer. */
static void answer_tag(struct pi_device *device, uint32_t *tag, uint32_t words)
{
    const struct property *property = PROPERTIES;
    while (property < PROPERTIES + COUNT_OF(PROPERTIES) && property->tag != tag[0])
        property++;
    if (property == PROPERTIES + COUNT_OF(PROPERTIES)) {
        diag_print(0, "the simulated mailbox does not support the tag 0x%08x", tag[0]);
        return;
    }
    uint32_t values[MOST_VALUES] = {0};
    memcpy(values, tag + 3, MIN(words, (uint32_t)MOST_VALUES) * sizeof *values);
    property->run(device, values);
    memcpy(tag + 3, values, MIN(words, property->answers) * sizeof *values);
    tag[2] = ANSWERED | property->answers * (uint32_t)sizeof *values;
}

void pi_answer(struct pi_device *device, uint32_t *message, uint32_t count)
{
    message[1] = MALFORMED;
    for (uint32_t at = 2, words; at < count && message[at]; at += 3 + words) {
        if (count - at < 3 || (words = (uint32_t)divide_up(message[at + 1], 4)) > count - at - 3) {
            pi_misuse(device, "a message to the mailbox", "its tag 0x%08x goes beyond its size",
                      message[at]);
            return;
        }
        answer_tag(device, message + at, words);
    }
    message[1] = ANSWERED;
}

int pi_control_mailbox(struct pi_device *device, struct caller *caller, uint32_t command,
                       uint64_t address)
{
    uint32_t size;
    if (_IOC_NR(command))
        return EINVAL;
    if (!caller->read(caller, &size, address, sizeof size))
        return EFAULT;
    if (size < 2 * sizeof size || size > LARGEST_MESSAGE)
        return EINVAL;
    uint32_t *message = malloc(size);
    if (!message)
        return ENOMEM;
    bool is_done = caller->read(caller, message, address, size);
    if (is_done) {
        pi_run_queue(device);
        pi_answer(device, message, size / sizeof size);
        is_done = caller->write(caller, message, address, size);
    }
    free(message);
    return is_done ? 0 : EFAULT;
}
