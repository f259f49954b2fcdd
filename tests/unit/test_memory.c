#include "support.h"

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

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(regions_are_zeroed_and_lie_between_gaps)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
