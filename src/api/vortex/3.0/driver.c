/* The driver that upstream's own libvortex.so of 3.0 loads for VORTEX_DRIVER=heddle: the registers
 * of the command processor, and its ring of commands in the host's memory. A command is done by the
 * time that the ring's tail has been written. */
#include "api/vortex/3.0/api.h"

/* Each of 64 bits has its upper word next. */
enum {
    DEVICE_FACTS = 0x18,
    ISA_FACTS = 0x20,
    RING_BASE = 0x100,
    RING_SIZE_LOG2 = 0x118,
    RING_TAIL = 0x120,
    COMMANDS_DONE = 0x128,
    LAST_ANSWER = 0x130,
    REGISTERS_END = 0x140,
    HOST_LINE = 64, /* which upstream's library gives each command */
};

enum opcode { WRITE = 1, READ, COPY, SET_REGISTER, GET_REGISTER, LAUNCH, FLUSH = 10 };

struct processor {
    struct vortex_device *device;
    uint32_t registers[REGISTERS_END / 4];
    uint64_t head;
};

static uint64_t get_pair(const struct processor *processor, uint32_t offset)
{
    uint64_t value;
    memcpy(&value, processor->registers + offset / 4, sizeof value);
    return value;
}

static void set_pair(struct processor *processor, uint32_t offset, uint64_t value)
{
    memcpy(processor->registers + offset / 4, &value, sizeof value);
}

static uint64_t log_at(uint64_t power, unsigned place)
{
    return (uint64_t)__builtin_ctzll(power) << place;
}

/* It has all sizes as powers of two. */
static int describe_device(struct processor *processor)
{
    enum { MOST_IN_CLUSTER = 128, BANK_MEGABYTES = 2048 };
    const struct machine *machine = &processor->device->settings.machine;
    uint32_t socket = MIN(machine->cores, 4U), sockets = machine->cores / socket;
    if (__builtin_popcountll((uint64_t)machine->lanes * machine->warps * machine->cores *
                             machine->local_memory) != 1)
        return refuse(
            "upstream's libvortex.so needs powers of two for cores, warps, lanes and local_memory");
    set_pair(processor, DEVICE_FACTS,
             log_at(machine->lanes, 8) | log_at(machine->warps, 11) | log_at(socket, 14) |
                 log_at(MIN(sockets, MOST_IN_CLUSTER), 17) |
                 log_at(MAX(sockets / MOST_IN_CLUSTER, 1U), 20) |
                 log_at(machine->local_memory, 26) | log_at(MEMORY_BANKS, 34) |
                 log_at(BANK_MEGABYTES, 37));
    set_pair(processor, ISA_FACTS, vortex_device_isa(processor->device));
    return 0;
}

static int close_device(struct processor *processor)
{
    int status = processor->device ? vortex_device_close(processor->device) : 0;
    free(processor);
    return status;
}

static int open_device(struct processor **result)
{
    struct processor *processor = calloc(1, sizeof *processor);
    if (!processor)
        return refuse("out of host memory");
    int status = vortex_device_open(&vortex_versions[VORTEX_3], &processor->device);
    if (!status && processor->device->settings.checks)
        status = refuse("upstream's libvortex.so does not tell of its buffers, so `check` needs "
                        "heddle's; take that one out of the program's RPATH or LD_LIBRARY_PATH");
    if (status || describe_device(processor)) {
        close_device(processor);
        return -1;
    }
    *result = processor;
    return 0;
}

/* The addresses that `allocate` gives out are the host's own. */
static void *on_host(uint64_t address)
{
    return __builtin_bit_cast(void *, address);
}

static int execute(struct processor *processor, const uint8_t *line)
{
    struct vortex_device *device = processor->device;
    uint64_t operands[3];
    memcpy(operands, line + 4, sizeof operands);
    uint64_t to = operands[0], from = operands[1], size = operands[2];
    switch (line[0]) {
    case WRITE: return vortex_device_write(device, to, on_host(from), size);
    case READ: return vortex_device_read(device, from, on_host(to), size);
    case COPY: return vortex_device_move(device, to, from, size);
    case SET_REGISTER: return registers_write(device, (uint32_t)to, (uint32_t)from);
    case GET_REGISTER:
        return registers_read(device, (uint32_t)to, (uint32_t)from,
                              &processor->registers[LAST_ANSWER / 4]);
    case LAUNCH:
        return registers_launch(device, &(struct launch_order){0})
                   ? -1
                   : vortex_device_wait(device, UINT64_MAX);
    case FLUSH: return 0;
    default: return refuse("heddle's command processor has no command %d", line[0]);
    }
}

static int run_ring(struct processor *processor)
{
    const uint8_t *ring = on_host(get_pair(processor, RING_BASE));
    uint64_t mask = low_bits(processor->registers[RING_SIZE_LOG2 / 4] % 32);
    int status = 0;
    for (; processor->head < get_pair(processor, RING_TAIL); processor->head += HOST_LINE) {
        status = status ? status : execute(processor, ring + (processor->head & mask));
        processor->registers[COMMANDS_DONE / 4]++;
    }
    return status;
}

static int write_register(struct processor *processor, uint32_t offset, uint32_t value)
{
    REQUIRE(offset < REGISTERS_END);
    processor->registers[offset / 4] = value;
    return offset == RING_TAIL + 4 ? run_ring(processor) : 0;
}

static int read_register(struct processor *processor, uint32_t offset, uint32_t *value)
{
    REQUIRE(offset < REGISTERS_END);
    *value = processor->registers[offset / 4];
    return 0;
}

static int allocate(struct processor *processor, uint64_t size, void **pointer, uint64_t *address)
{
    (void)processor;
    *address = (uintptr_t)(*pointer = calloc(1, size));
    return *pointer ? 0 : refuse("out of host memory");
}

static int give_back(struct processor *processor, uint64_t address)
{
    (void)processor;
    free(on_host(address));
    return 0;
}

int vx_dev_init(void *table)
{
    REQUIRE(table);
    void *const functions[] = {open_device,   close_device, write_register,
                               read_register, allocate,     give_back};
    memcpy(table, (const void *)functions, sizeof functions);
    return 0;
}
