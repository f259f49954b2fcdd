/* Runs code on VideoCore IV. Each QPU's uniforms are the data's address and its own number. The
 * data is a buffer of the file's size, and goes back to that file.
 *
 * usage: pi_host WAY CODE QPUS DATA
 *
 * The ways: `mailbox`; `vcsm`, for the data; `registers`; `watch`, which sees the end by the data's
 * first word alone; and `again` and `again-cleared`, which add 1 to that word and launch once more.
 */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ALLOCATE = 0x3000c, LOCK, UNLOCK, RELEASE, EXECUTE = 0x30011, ENABLE_QPUS };
enum { IDENT0, SLCACTL = 0x24 / 4, SRQPC = 0x430 / 4, SRQUA, SRQCS = 0x43c / 4 };
enum { MOST_QPUS = 32, TIMEOUT_MS = 100 };

struct buffer {
    uint32_t handle, bus, size;
    uint32_t *words;
};

static int mailbox, memory;

static uint32_t call(uint32_t tag, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    uint32_t message[] = {40, 0, tag, 16, 16, a, b, c, d, 0};
    if (ioctl(mailbox, _IOWR(100, 0, char *), message) != 0 || message[1] != 0x80000000)
        err(3, "the mailbox");
    return message[5];
}

static void *map(int file, uint32_t offset, uint32_t size)
{
    void *mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset);
    if (mapping == MAP_FAILED)
        err(3, "mmap");
    return mapping;
}

static struct buffer allocate(uint32_t size)
{
    uint32_t handle = call(ALLOCATE, size, 1 << 16, 4, 0), bus = call(LOCK, handle, 0, 0, 0);
    return (struct buffer){handle, bus, size, map(memory, bus & 0x3fffffff, size)};
}

static struct buffer allocate_by_vcsm(uint32_t size)
{
    uint32_t words[16] = {size, 1};
    if (ioctl(open("/dev/vcsm-cma", O_RDWR), _IOR('J', 0x5a, words), words) != 0 ||
        ioctl((int)words[12], _IOW('b', 0, uint64_t), &(uint64_t){3}) != 0)
        err(3, "vcsm");
    return (struct buffer){0, words[14], size, map((int)words[12], 0, size)};
}

static struct buffer load(const char *path, struct buffer (*get)(uint32_t size))
{
    struct stat status;
    int file = open(path, O_RDONLY);
    if (file < 0 || fstat(file, &status) != 0)
        err(3, "%s", path);
    struct buffer buffer = get((uint32_t)status.st_size);
    if (read(file, buffer.words, buffer.size) < 0)
        err(3, "%s", path);
    return buffer;
}

static void on_fault(int number)
{
    _exit(number);
}

/* As a test framework would, it installs a handler of its own afterwards. */
static volatile uint32_t *map_registers(void)
{
    void *library = dlopen("libbcm_host.so", RTLD_LAZY);
    if (!library)
        errx(3, "%s", dlerror());
    unsigned (*address)(void) =
        (unsigned (*)(void))dlsym(library, "bcm_host_get_peripheral_address");
    volatile uint32_t *registers = (uint32_t *)map(memory, address(), 1 << 24) + 0xc00000 / 4;
    signal(SIGSEGV, on_fault);
    if (registers[IDENT0] != 0x02443356)
        errx(3, "this is no V3D");
    return registers;
}

static void launch(volatile uint32_t *registers, const uint32_t *requests, uint32_t count,
                   uint32_t clears)
{
    registers[SLCACTL] = clears;
    registers[SRQCS] |= 1 << 16 | 1 << 8;
    for (size_t i = 0; i < count; i++) {
        registers[SRQUA] = requests[2 * i];
        registers[SRQPC] = requests[2 * i + 1];
    }
}

static void run_by_registers(const char *way, const uint32_t *requests, uint32_t count,
                             volatile uint32_t *first)
{
    volatile uint32_t *registers = map_registers();
    uint32_t before = *first;
    launch(registers, requests, count, ~0U);
    while (!strcmp(way, "watch") ? *first == before : (registers[SRQCS] >> 16 & 0xff) != count)
        usleep(1000);
    if (strncmp(way, "again", strlen("again")) != 0)
        return;
    ++*first;
    launch(registers, requests, count, strchr(way, '-') ? ~0U : 0);
    while ((registers[SRQCS] >> 16 & 0xff) != count)
        continue;
}

int main(int argc, char **argv)
{
    mailbox = open("/dev/vcio", O_RDONLY);
    memory = open("/dev/mem", O_RDWR | O_SYNC);
    if (argc != 5 || mailbox < 0 || memory < 0)
        err(3, "/dev/vcio");
    uint32_t count = (uint32_t)strtoul(argv[3], NULL, 10);
    call(ENABLE_QPUS, 1, 0, 0, 0);
    struct buffer code = load(argv[2], allocate), control = allocate(16 * MOST_QPUS),
                  data = load(argv[4], strcmp(argv[1], "vcsm") ? allocate : allocate_by_vcsm);
    uint32_t *requests = control.words;
    for (uint32_t i = 0, at = 2 * MOST_QPUS; i < count; i++, at += 2) {
        memcpy(requests + at, (uint32_t[]){data.bus, i}, 8);
        memcpy(requests + (size_t)2 * i, (uint32_t[]){control.bus + 4 * at, code.bus}, 8);
    }
    if (strcmp(argv[1], "mailbox") != 0 && strcmp(argv[1], "vcsm") != 0)
        run_by_registers(argv[1], requests, count, data.words);
    else if (call(EXECUTE, count, control.bus, 0, TIMEOUT_MS))
        puts("timed out");
    int out = open(argv[4], O_WRONLY);
    if (out < 0 || write(out, data.words, data.size) < 0)
        err(3, "%s", argv[4]);
    const uint32_t handles[] = {code.handle, control.handle, data.handle};
    for (size_t i = 0; i < 3 && handles[i]; i++)
        call(RELEASE, handles[i], 0, 0, 0);
}
