/* The helper that regions call. It does the commonest TMU work itself, with the host's vectors, and
 * leaves all else to qpu_help: tmu.c says what an access means. */
#include "videocore/state.h"

typedef uint32_t row_vector __attribute__((ext_vector_type(QPU_LANES), aligned(4), may_alias));
typedef uint32_t half_row __attribute__((ext_vector_type(QPU_LANES / 2), aligned(4), may_alias));
typedef uint32_t any_word __attribute__((aligned(1), may_alias));

#define ANY(row) (__builtin_reduce_or(row) != 0)

static const uint32_t WORD = sizeof(any_word);
static const row_vector ROW_OFFSETS = {0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44, 48, 52, 56, 60};

/* Rows down a matrix lie in another page each, where the host's own prefetcher gives up. */
INLINE void prefetch_row(struct tmu *tmu, const uint8_t *base, uint32_t address)
{
    enum { STEPS = 3 };
    __builtin_prefetch(base + (uint32_t)(address + STEPS * (address - tmu->last_row)));
    tmu->last_row = address;
}

INLINE bool holds_all(const struct page *page, const uint32_t *addresses, uint32_t words)
{
    uint32_t size = page->size[ACCESS_READ];
    return size && !ANY(*(const row_vector *)addresses - page->start > size - words * WORD);
}

/* Reads each lane's next words too, which costs the host no more trips to its caches. */
INLINE void gather_ahead(struct tmu *tmu, const uint8_t *base, const uint32_t *addresses)
{
    typedef uint32_t words __attribute__((ext_vector_type(WORDS_AHEAD), aligned(1), may_alias));
#pragma unroll
    for (unsigned first = 0; first < QPU_LANES; first += 8) {
#define TWO_LANES(lane)                                                                            \
    __builtin_shufflevector(*(const words *)(base + addresses[first + (lane)]),                    \
                            *(const words *)(base + addresses[first + (lane) + 4]), 0, 1, 2, 3, 4, \
                            5, 6, 7)
#define ZIP(a, b, i) \
    __builtin_shufflevector(a, b, i, i + 8, i + 1, i + 9, i + 4, i + 12, i + 5, i + 13)
        half_row even[] = {TWO_LANES(0), TWO_LANES(2)}, odd[] = {TWO_LANES(1), TWO_LANES(3)};
        half_row low[] = {ZIP(even[0], even[1], 0), ZIP(odd[0], odd[1], 0)},
                 high[] = {ZIP(even[0], even[1], 2), ZIP(odd[0], odd[1], 2)};
        *(half_row *)&tmu->ahead[0][first] = ZIP(low[0], low[1], 0);
        *(half_row *)&tmu->ahead[1][first] = ZIP(low[0], low[1], 2);
        *(half_row *)&tmu->ahead[2][first] = ZIP(high[0], high[1], 0);
        *(half_row *)&tmu->ahead[3][first] = ZIP(high[0], high[1], 2);
    }
    tmu->ahead_left = WORDS_AHEAD;
}

/* A word for every lane, all from one buffer. False, and nothing is done, for any other access. */
INLINE bool load_words(const struct qpu *qpu, const uint32_t *addresses)
{
    struct tmu *tmu = &qpu->thread->tmu;
    if (tmu->config != UINT32_MAX || tmu->data_count || tmu->count >= qpu->tmu_room)
        return false;
    const struct page *page = &qpu->turn.pages[addresses[0] >> GUEST_PAGE_BITS];
    const uint8_t *base = qpu->memory_base;
    row_vector row = *(const row_vector *)addresses, *walk = (row_vector *)tmu->walk;
    if (!ANY((row - ROW_OFFSETS) ^ addresses[0])) {
        if (!page_reach(page, addresses[0], sizeof row, ACCESS_READ))
            return false;
        prefetch_row(tmu, base, addresses[0]);
        memcpy(&row, base + addresses[0], sizeof row);
    } else if (ANY(row ^ *walk)) {
        if (!holds_all(page, addresses, 1))
            return false;
        *walk = row + WORD;
        tmu->ahead_left = 0;
#pragma unroll
        for (unsigned lane = 0; lane < QPU_LANES; lane++)
            row[lane] = *(const any_word *)(base + addresses[lane]);
    } else {
        if (!tmu->ahead_left && !holds_all(page, addresses, WORDS_AHEAD))
            return false;
        if (!tmu->ahead_left)
            gather_ahead(tmu, base, addresses);
        *walk = row + WORD;
        row = *(row_vector *)tmu->ahead[WORDS_AHEAD - tmu->ahead_left--];
    }
    *(row_vector *)tmu->results[(tmu->first + tmu->count++) % TMU_DEPTH] = row;
    return true;
}

INLINE bool help_quickly(const struct qpu *qpu, const struct lir_call *call)
{
    struct thread *thread = qpu->thread;
    struct tmu *tmu = &thread->tmu;
    const lir_reg *regs = qpu->call_operands;
    if (call->helper == HELP_LOAD + SIG_ldtmu * HELPER_ARGUMENT && tmu->count) {
        tmu->count--;
        *(row_vector *)thread_row(thread, regs[call->first] - REG_FIRST_ROW) =
            *(row_vector *)tmu->results[tmu->first++ % TMU_DEPTH];
        return true;
    }
    return call->helper == HELP_WRITE + AT_tmua * HELPER_ARGUMENT &&
           regs[call->first + 1] == REG_ALL_LANES && thread->live_lanes == ALL_QPU_LANES &&
           load_words(qpu, thread_row(thread, regs[call->first] - REG_FIRST_ROW));
}

static bool help_portably(void *context, const struct lir_call *call, struct turn *turn)
{
    return help_quickly(context, call) || qpu_help(context, call, turn);
}

#if defined(__x86_64__)
__attribute__((target("avx2"))) static bool
help_with_avx2(void *context, const struct lir_call *call, struct turn *turn)
{
    return help_quickly(context, call) || qpu_help(context, call, turn);
}
#endif

helper_function *qpu_helper_for(enum host_isa isa)
{
#if defined(__x86_64__)
    if (isa >= ISA_AVX2)
        return help_with_avx2;
#endif
    (void)isa;
    return help_portably;
}
