/* An ordinary program for a Raspberry Pi Zero to 3, which knows nothing of heddle. It gets memory
 * from the firmware's mailbox, maps that through /dev/mem, and runs saxpy4.qasm on all twelve QPUs.
 *
 * usage: saxpy4 [CODE.bin [ROWS_FOR_EACH_QPU]] */
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

enum { QPUS = 12, LANES = 16, TIMEOUT_MS = 10000, UNCACHED = 4 };
enum { ALLOCATE = 0x3000c, LOCK, UNLOCK, RELEASE, EXECUTE = 0x30011, ENABLE_QPUS };

struct shared {
    uint64_t code[256];
    uint32_t uniforms[QPUS][6], requests[QPUS][2];
    float data[];
};

static int mailbox;

static uint32_t call(uint32_t tag, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    uint32_t message[] = {40, 0, tag, 16, 16, a, b, c, d, 0};
    if (ioctl(mailbox, _IOWR(100, 0, char *), message) != 0)
        err(1, "the mailbox");
    return message[5];
}

static uint32_t on_bus(const struct shared *shared, uint32_t bus, const void *place)
{
    return bus + (uint32_t)((const char *)place - (const char *)shared);
}

static int compute(struct shared *shared, uint32_t bus, size_t rows)
{
    const float a = 0.5F;
    size_t count = rows * QPUS * LANES, wrong = 0;
    float *x = shared->data, *y = x + count;
    for (size_t i = 0; i < count; i++) {
        x[i] = (float)(i % 1000);
        y[i] = 1;
    }
    for (uint32_t q = 0; q < QPUS; q++) {
        size_t first = rows * q * LANES;
        uint32_t uniforms[] = {
            0,   on_bus(shared, bus, x + first), on_bus(shared, bus, y + first), (uint32_t)rows, q,
            QPUS};
        memcpy(uniforms, &a, sizeof a);
        memcpy(shared->uniforms[q], uniforms, sizeof uniforms);
        shared->requests[q][0] = on_bus(shared, bus, shared->uniforms[q]);
        shared->requests[q][1] = on_bus(shared, bus, shared->code);
    }
    if (call(EXECUTE, QPUS, on_bus(shared, bus, shared->requests), 0, TIMEOUT_MS))
        warnx("the QPUs have timed out");
    for (size_t i = 0; i < count; i++)
        wrong += y[i] != a * x[i] + 1;
    printf("saxpy of %zu floats: %zu wrong\n", count, wrong);
    return wrong != 0;
}

int main(int argc, char **argv)
{
    size_t rows = argc > 2 ? strtoul(argv[2], NULL, 10) : 100;
    uint32_t size = (uint32_t)(sizeof(struct shared) + 2 * sizeof(float) * rows * QPUS * LANES);
    FILE *code = fopen(argc > 1 ? argv[1] : "saxpy4.bin", "rb");
    mailbox = open("/dev/vcio", O_RDONLY);
    int memory = open("/dev/mem", O_RDWR | O_SYNC);
    if (!code || mailbox < 0 || memory < 0)
        err(1, "%s", code ? "/dev/vcio or /dev/mem" : "the code");
    call(ENABLE_QPUS, 1, 0, 0, 0);
    uint32_t handle = call(ALLOCATE, size, 4096, UNCACHED, 0), bus = call(LOCK, handle, 0, 0, 0);
    struct shared *shared =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory, bus & 0x3fffffff);
    if (!handle || shared == MAP_FAILED || !fread(shared->code, 1, sizeof shared->code, code))
        errx(1, "there is no room, or no code");
    fclose(code);
    int status = compute(shared, bus, rows);
    munmap(shared, size);
    call(UNLOCK, handle, 0, 0, 0);
    call(RELEASE, handle, 0, 0, 0);
    call(ENABLE_QPUS, 0, 0, 0, 0);
    return status;
}
