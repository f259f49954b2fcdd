#include "support.h"

#include <sys/mman.h>

static void check_edges(struct memory *memory, struct region region, bool writable)
{
    uint32_t end = region.start + (uint32_t)round_up(region.size, GUEST_PAGE);
    assert_true(memory_allows(memory, region.start, region.size, ACCESS_READ));
    assert_int_equal(memory_allows(memory, end - 4, 4, ACCESS_WRITE), writable);
    assert_false(memory_allows(memory, end - 3, 4, ACCESS_READ));
    assert_false(memory_allows(memory, end, 1, ACCESS_READ));
    assert_false(memory_allows(memory, region.start - 1, 1, ACCESS_READ));
    assert_int_equal(memory_region_at(memory, region.start + region.size - 1).start, region.start);
}

TEST(regions_are_zeroed_and_lie_between_gaps)
{
    struct memory memory;
    struct region regions[300] = {0};
    assert_true(memory_open(&memory, &(struct diag){0}));
    for (int step = 0; step < 3000; step++) {
        uint32_t index = random_below(COUNT_OF(regions));
        struct region *region = &regions[index];
        if (region->size) {
            check_edges(&memory, *region, index % 2);
            memory_free(&memory, region->start);
            assert_false(memory_allows(&memory, region->start, 1, ACCESS_READ));
        }
        region->size = 1 + random_below(1U << random_below(24));
        region->start = memory_allocate(&memory, region->size, index % 2);
        assert_true(region->start >= LIR_GLOBAL_BASE);
        assert_int_equal(memory.base[region->start]++, 0);
    }
    assert_int_equal(memory_allocate(&memory, UINT32_MAX, true), 0);
    assert_false(memory_allows(&memory, UINT32_MAX, 8, ACCESS_READ));
    memory_close(&memory);
}

TEST(freed_regions_join_up_in_any_order)
{
    enum { COUNT = 5000 };
    static uint32_t starts[COUNT];
    struct memory memory;
    assert_true(memory_open(&memory, &(struct diag){0}));
    for (uint32_t i = 0; i < COUNT; i++) {
        uint32_t place = random_below(i + 1);
        starts[i] = starts[place];
        starts[place] = memory_allocate(&memory, 1 + random_below(3 * GUEST_PAGE), true);
    }
    assert_false(memory_allocate_at(&memory, starts[0] - GUEST_PAGE, GUEST_PAGE + 1));
    for (uint32_t i = 0; i < COUNT; i++)
        memory_free(&memory, starts[i]);
    assert_int_equal(memory_allocate(&memory, -(uint32_t)LIR_GLOBAL_BASE - 2 * GUEST_PAGE, true),
                     LIR_GLOBAL_BASE + GUEST_PAGE);
    memory_close(&memory);
}

TEST(max_tree_agrees_with_a_scan)
{
    enum { COUNT = 64 };
    uint32_t nodes[2 * COUNT] = {0};
    struct max_tree tree = {nodes, COUNT};
    for (int step = 0; step < 20000; step++) {
        max_tree_set(tree, random_below(COUNT), random_below(2) * random_below(40));
        uint32_t start = random_below(COUNT), least = random_below(42), next = start, last = start;
        while (next < COUNT && max_tree_at(tree, next) < least)
            next++;
        while (last != NO_INDEX && max_tree_at(tree, last) < least)
            last--;
        assert_int_equal(max_tree_next(tree, start, least), next < COUNT ? next : NO_INDEX);
        assert_int_equal(max_tree_previous(tree, start, least), last);
    }
}

/* The host's pages may be written, read, not touched and written. Those of the guest lie across. */
TEST(lent_memory_has_the_hosts_rights_and_no_more_bytes)
{
    /* Small ranges are probed with madvise, which qemu-user ignores. */
    bool can_probe = madvise(NULL, GUEST_PAGE, MADV_POPULATE_WRITE) != 0;
    const uint32_t part = (can_probe ? 16 : 32) * GUEST_PAGE, size = 4 * part - 200;
    uint8_t *host =
        mmap(NULL, 4UL * part, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(host, 7, 4UL * part);
    mprotect(host + part, part, PROT_READ);
    mprotect(host + 2UL * part, part, PROT_NONE);
    struct memory memory;
    assert_true(memory_open(&memory, &(struct diag){0}));
    uint32_t start = memory_allocate(&memory, size, true), end = start + size;
    assert_true(memory_import(&memory, (struct region){start, size}, host + 100));

    assert_true(memory_allows_all(&memory, start, part - GUEST_PAGE, ACCESS_WRITE));
    assert_false(memory_allows(&memory, start + part - 100, 1, ACCESS_WRITE));
    assert_true(memory_allows_all(&memory, start, 2 * part - GUEST_PAGE, ACCESS_READ));
    assert_false(memory_allows_all(&memory, start, 2 * part - 99, ACCESS_READ));
    assert_false(memory_allows(&memory, start + 3 * part - 101, 1, ACCESS_READ));
    assert_false(memory_allows(&memory, end, 1, ACCESS_READ));

    uint8_t value[4] = {1, 2, 3, 4};
    assert_false(pages_move(memory.pages, start + part - GUEST_PAGE - 2, value, 4, ACCESS_WRITE));
    assert_int_equal(host[100 + part - GUEST_PAGE - 2], 7);
    assert_true(pages_move(memory.pages, end - 2, value, 4, ACCESS_WRITE));
    assert_memory_equal(host + 100 + size - 2, "\1\2\7\7", 4);
    assert_true(pages_move(memory.pages, end - 1, value, 4, ACCESS_READ));
    assert_memory_equal(value, "\2\0\0\0", 4);
    assert_false(pages_move(memory.pages, end + 200, value, 1, ACCESS_READ));

    mprotect(host, 4UL * part, PROT_READ | PROT_WRITE);
    assert_true(memory_import(&memory, (struct region){start, size}, host + 100));
    assert_true(memory_allows(&memory, start, size, ACCESS_WRITE));
    memory_close(&memory);
    munmap(host, 4UL * part);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(regions_are_zeroed_and_lie_between_gaps),
        cmocka_unit_test(freed_regions_join_up_in_any_order),
        cmocka_unit_test(max_tree_agrees_with_a_scan),
        cmocka_unit_test(lent_memory_has_the_hosts_rights_and_no_more_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
