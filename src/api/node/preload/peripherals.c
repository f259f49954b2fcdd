/* /dev/mem, and the V3D's registers in it. Their page allows no access. After a fault it is opened
 * for one instruction: first for reading, with the register's value in place, and after a second
 * fault for writing too. So no instruction has to be decoded. */
#include "api/node/peripherals.h"
#include "api/node/preload/preload.h"
#include "api/node/preload/traps.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>

static _Atomic uint64_t memory_inode;
static char *_Atomic pages[16]; /* of the mappings that there are */

/* Of the thread that is amid an access, and holds the lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local struct {
    char *page;
    size_t offset;
    bool writes;
} access_now;

static uint64_t inode_of(int file)
{
    struct stat64 status;
    return fstat64(file, &status) == 0 && S_ISREG(status.st_mode) ? status.st_ino : 0;
}

void note_memory_file(int file)
{
    memory_inode = inode_of(file);
}

static volatile uint32_t *accessed_word(void)
{
    return (uint32_t *)(access_now.page + access_now.offset);
}

static void begin_access(char *page, size_t offset)
{
    struct node_reply reply =
        core_call(&(struct node_request){NODE_READ_REGISTER, .offset = offset});
    pthread_mutex_lock(&lock);
    access_now = (__typeof__(access_now)){page, offset};
    mprotect(page, V3D_REGISTERS_SIZE, PROT_READ | PROT_WRITE);
    *accessed_word() = (uint32_t)reply.value;
    mprotect(page, V3D_REGISTERS_SIZE, PROT_READ);
}

static enum fault_verdict take_fault(char *address)
{
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        char *page = pages[i];
        size_t offset = (uintptr_t)address - (uintptr_t)page;
        if (!page || offset >= V3D_REGISTERS_SIZE)
            continue;
        if (!access_now.page) {
            begin_access(page, offset & ~(size_t)3);
            return FAULT_NEEDS_STEP;
        }
        access_now.writes = true;
        mprotect(page, V3D_REGISTERS_SIZE, PROT_READ | PROT_WRITE);
        return FAULT_IS_MENDED;
    }
    return FAULT_IS_PROGRAMS;
}

static void end_access(void)
{
    struct node_request request = {NODE_WRITE_REGISTER, .key = *accessed_word(),
                                   .offset = access_now.offset};
    mprotect(access_now.page, V3D_REGISTERS_SIZE, PROT_NONE);
    access_now.page = NULL;
    pthread_mutex_unlock(&lock);
    if (access_now.writes)
        core_call(&request);
}

/* The page becomes one of its own, since the program's descriptor may not allow writes. */
static bool guard(char *page)
{
    if (mmap(page, V3D_REGISTERS_SIZE, PROT_NONE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
        page)
        return false;
    for (size_t i = 0; i < COUNT_OF(pages); i++)
        if (atomic_compare_exchange_strong(&pages[i], &(char *){0}, page))
            return traps_install(take_fault, end_access);
    errno = ENOMEM;
    return false;
}

bool guard_registers(char *mapping, size_t size, int file, uint64_t offset)
{
    const uint64_t places[] = {PI_1_PERIPHERALS + V3D_REGISTERS, PI_3_PERIPHERALS + V3D_REGISTERS};
    for (size_t i = 0; memory_inode && i < COUNT_OF(places); i++)
        if (places[i] - offset < size && inode_of(file) == memory_inode &&
            !guard(mapping + (places[i] - offset)))
            return false;
    return true;
}

void forget_registers(const void *mapping, size_t size)
{
    for (size_t i = 0; memory_inode && i < COUNT_OF(pages); i++)
        if ((uintptr_t)pages[i] - (uintptr_t)mapping < size)
            pages[i] = NULL;
}
