/* The core in the program's own process. */
#include "api/node/route/route.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

static void *pointer_at(uint64_t address)
{
    return __builtin_bit_cast(void *, address);
}

/* A bad pointer is an error, where the host allows these calls. */
static bool copy(void *own, uint64_t theirs, size_t size, bool is_out)
{
    struct iovec local = {own, size}, remote = {pointer_at(theirs), size};
    ssize_t done =
        (is_out ? process_vm_writev : process_vm_readv)(getpid(), &local, 1, &remote, 1, 0);
    if (done >= 0 || errno == EFAULT || !theirs)
        return done == (ssize_t)size;
    return memcpy(is_out ? remote.iov_base : own, is_out ? own : remote.iov_base, size);
}

static bool read_memory(struct caller *caller, void *own, uint64_t theirs, size_t size)
{
    (void)caller;
    return copy(own, theirs, size, false);
}

static bool write_memory(struct caller *caller, const void *own, uint64_t theirs, size_t size)
{
    (void)caller;
    return copy((void *)own, theirs, size, true);
}

/* With an old size of 0, mremap maps shared memory a second time. */
static int map(struct caller *caller, const struct node_request *request, struct backing backing,
               uint64_t *mapping)
{
    (void)caller;
    int placing = request->flags & (MAP_FIXED | MAP_FIXED_NOREPLACE);
    void *place = mmap(pointer_at(request->address), request->size, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | placing, -1, 0);
    if (place == MAP_FAILED)
        return errno;
    *mapping = (uintptr_t)place;
    if (mremap(backing.pages, 0, request->size, MREMAP_MAYMOVE | MREMAP_FIXED, place) == place &&
        mprotect(place, request->size, request->protection) == 0)
        return 0;
    int error = errno;
    munmap(place, request->size);
    return error;
}

static int give_file(struct caller *caller, int file)
{
    (void)caller;
    return file;
}

static struct label identify(struct caller *caller, int file)
{
    (void)caller;
    return label_of(file);
}

struct node_reply heddle_node_call(const struct node_request *request)
{
    return node_serve(request,
                      &(struct caller){false, read_memory, write_memory, map, give_file, identify});
}

__attribute__((destructor)) static void finish_jobs(void)
{
    heddle_node_call(&(struct node_request){NODE_FLUSH});
}
