/* Uniform reads, which do not see what the same job has stored. For that, the first pages that a
 * job stores to are kept as they were. Later ones are not, as if the cache had let go of them. */
#include "gpu/videocore/state.h"

#include <sched.h>
#include <sys/mman.h>

enum { MOST_SAVED = 4096, PAGE_COUNT = GUEST_SIZE >> GUEST_PAGE_BITS };
static const uint64_t RANGE_SIZE = GUEST_SIZE + PAGE_COUNT;

bool old_pages_open(struct v3d *v3d)
{
    void *range = mmap(NULL, RANGE_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (range == MAP_FAILED)
        return false;
    madvise(range, RANGE_SIZE, MADV_NOHUGEPAGE);
    v3d->old_pages = range;
    v3d->page_states = (void *)(v3d->old_pages + GUEST_SIZE);
    return true;
}

void old_pages_reset(struct v3d *v3d)
{
    if (atomic_exchange(&v3d->saved_pages, 0) &&
        madvise(v3d->old_pages, RANGE_SIZE, MADV_DONTNEED) != 0)
        memset((void *)v3d->page_states, PAGE_UNTOUCHED, PAGE_COUNT);
}

void old_pages_close(struct v3d *v3d)
{
    if (v3d->old_pages)
        munmap(v3d->old_pages, RANGE_SIZE);
}

void save_page(struct v3d *v3d, uint32_t page)
{
    size_t start = (size_t)page << GUEST_PAGE_BITS;
    if (!atomic_compare_exchange_strong(&v3d->page_states[page], &(uint8_t){PAGE_UNTOUCHED},
                                        PAGE_BEING_SAVED)) {
        while (v3d->page_states[page] == PAGE_BEING_SAVED)
            sched_yield();
        return;
    }
    bool has_room = v3d->saved_pages++ < MOST_SAVED;
    if (has_room)
        memcpy(v3d->old_pages + start, v3d->setup.memory->base + start, GUEST_PAGE);
    v3d->page_states[page] = has_room ? PAGE_SAVED : PAGE_NOT_SAVED;
}

uint32_t next_uniform(struct qpu *qpu, uint32_t *pointer)
{
    const struct v3d *v3d = qpu->v3d;
    uint32_t address = *pointer & ~3U, word = 0, old;
    const uint8_t *host = v3d_reach(v3d, address, sizeof word);
    *pointer += sizeof word;
    if (!host) {
        qpu_problem(qpu,
                    (struct problem_at){V3D_OUT_OF_BOUNDS, V3D_ERROR, inst_address(qpu), address},
                    "the uniform at 0x%08x is outside every buffer", address);
        return 0;
    }
    memcpy(&word, host, sizeof word);
    if (v3d->page_states[address >> GUEST_PAGE_BITS] != PAGE_SAVED)
        return word;
    memcpy(&old, v3d->old_pages + address, sizeof old);
    if (old != word)
        qpu_problem(qpu, (struct problem_at){V3D_HAZARD, V3D_ERROR, inst_address(qpu), address},
                    "this job has stored 0x%x at 0x%08x, but as a uniform it still reads 0x%x; "
                    "load it through the TMU",
                    word, address, old);
    return old;
}
