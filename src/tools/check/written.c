#include "tools/check/written.h"

#include "engine/memory.h"

#include <sys/mman.h>
#include <unistd.h>

static const size_t MAP_SIZE = GUEST_SIZE / 8 + GUEST_PAGES;

bool written_open(struct written *written)
{
    void *bits = mmap(NULL, MAP_SIZE, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (bits == MAP_FAILED)
        return false;
    madvise(bits, MAP_SIZE, MADV_NOHUGEPAGE);
    *written = (struct written){bits, (uint8_t *)bits + GUEST_SIZE / 8};
    return true;
}

bool written_open_certain(struct written *written)
{
    written->certain = calloc(1, sizeof *written->certain);
    return written->certain && written_open(written->certain);
}

void written_close(struct written *written)
{
    if (written->certain)
        written_close(written->certain);
    free(written->certain);
    if (written->bits)
        munmap(written->bits, MAP_SIZE);
}

/* Another thread may have the neighbouring bytes. */
static void set_bit(const struct written *written, uint64_t address, bool is_set)
{
    uint8_t *byte = &written->bits[address / 8], bit = (uint8_t)(1U << address % 8);
    if (is_set)
        __atomic_fetch_or(byte, bit, __ATOMIC_RELAXED);
    else
        __atomic_fetch_and(byte, (uint8_t)~bit, __ATOMIC_RELAXED);
}

void written_assume(const struct written *written, uint32_t address, uint32_t size)
{
    uint64_t at = address, end = at + size;
    if (!written->bits)
        return;
    for (; at < end && at % 8; at++)
        set_bit(written, at, true);
    memset(written->bits + at / 8, 0xff, (end - at) / 8);
    for (at += (end - at) / 8 * 8; at < end; at++)
        set_bit(written, at, true);
}

void written_mark(const struct written *written, uint32_t address, uint32_t size)
{
    written_assume(written, address, size);
    if (written->certain)
        written_assume(written->certain, address, size);
}

bool written_has_any_in_page(const struct written *written, uint32_t page_start)
{
    static const uint8_t NONE[GUEST_PAGE / 8];
    return memcmp(written->bits + page_start / 8, NONE, sizeof NONE) != 0;
}

static bool has_all_bits(const struct written *written, uint32_t address, uint32_t size)
{
    const uint64_t *lines = (const uint64_t *)(const void *)written->bits;
    for (uint32_t part; size; address += part, size -= part) {
        part = MIN(size, LINE_SIZE - address % LINE_SIZE);
        if (~__atomic_load_n(&lines[address / LINE_SIZE], __ATOMIC_RELAXED) &
            bytes_in_line(address, part))
            return false;
    }
    return true;
}

bool written_has_all(const struct written *written, uint32_t address, uint32_t size)
{
    for (uint32_t part; size; address += part, size -= part) {
        uint8_t *is_whole = &written->whole_pages[address / GUEST_PAGE];
        part = MIN(size, GUEST_PAGE - address % GUEST_PAGE);
        if (__atomic_load_n(is_whole, __ATOMIC_RELAXED))
            continue;
        if (!has_all_bits(written, address, part))
            return false;
        if (part == GUEST_PAGE)
            __atomic_store_n(is_whole, true, __ATOMIC_RELAXED);
    }
    return true;
}

static void doubt_pages(const struct written *written, uint32_t address, uint32_t size)
{
    for (uint64_t page = address / GUEST_PAGE;
         written->bits && page * GUEST_PAGE < (uint64_t)address + size; page++)
        if (__atomic_load_n(&written->whole_pages[page], __ATOMIC_RELAXED))
            __atomic_store_n(&written->whole_pages[page], false, __ATOMIC_RELAXED);
}

void written_copy(const struct written *written, uint32_t to, uint32_t from, uint32_t size)
{
    if (written->certain)
        written_copy(written->certain, to, from, size);
    doubt_pages(written, to, size);
    for (uint32_t done = 0; written->bits && done < size;)
        if ((to + done) % 8 || size - done < 8) {
            set_bit(written, to + done, written_at(written, from + done) & 1);
            done++;
        } else {
            unsigned low = 8 - (from + done) % 8, bits = written_at(written, from + done);
            if (low < 8)
                bits |= written_at(written, from + done + low) << low;
            written->bits[(to + done) / 8] = (uint8_t)bits;
            done += 8;
        }
}

void written_forget(const struct written *written, uint32_t address, uint32_t size)
{
    if (!written->bits)
        return;
    if (written->certain)
        written_forget(written->certain, address, size);
    doubt_pages(written, address, size);
    size_t page = (size_t)getpagesize(), start = address / 8, end = start + divide_up(size, 8);
    size_t first = MIN(round_up(start, page), end), last = MAX(end / page * page, first);
    memset(written->bits + start, 0, first - start);
    memset(written->bits + last, 0, end - last);
    if (last > first && madvise(written->bits + first, last - first, MADV_DONTNEED) != 0)
        memset(written->bits + first, 0, last - first);
}
