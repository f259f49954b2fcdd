/* The helper that translations call. It does the commonest TMU work itself, with the host's
 * vectors, and leaves all else to qpu_help: tmu.c says what an access means. */
#include "target/v3d/core/state.h"

typedef uint32_t row_vector __attribute__((ext_vector_type(QPU_LANES), aligned(4), may_alias));
typedef uint32_t half_row __attribute__((ext_vector_type(QPU_LANES / 2), aligned(4), may_alias));
typedef uint32_t four_words __attribute__((ext_vector_type(4), aligned(1), may_alias));
typedef uint32_t any_word __attribute__((aligned(1), may_alias));

#define ANY(row) (__builtin_reduce_or(row) != 0)

static const uint32_t WORD = sizeof(any_word);
static const row_vector ROW_OFFSETS = {0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44, 48, 52, 56, 60};

/* Rows down a matrix lie in another page each, where the host's own prefetcher gives up. */
INLINE void prefetch_row(struct tmu *tmu, const uint8_t *base, uint32_t address)
{
    enum { STEPS = 3 };
    uint32_t later = address + STEPS * (address - tmu->last_row);
    __builtin_prefetch(base + later);
    tmu->last_row = address;
}

INLINE bool holds_all(const struct page *page, const uint32_t *addresses, uint32_t words)
{
    uint32_t size = page->size[ACCESS_READ];
    return size && !ANY(*(const row_vector *)addresses - page->start > size - words * WORD);
}

/* Four words each of one lane and of the fourth after it. */
#define TWO_LANES(lane)                                                                            \
    __builtin_shufflevector(*(const four_words *)(base + addresses[lane]),                         \
                            *(const four_words *)(base + addresses[(lane) + 4]), 0, 1, 2, 3, 4, 5, \
                            6, 7)
#define ZIP(a, b, i) \
    __builtin_shufflevector(a, b, i, i + 8, i + 1, i + 9, i + 4, i + 12, i + 5, i + 13)

/* Four words of each of eight lanes go to those lanes of four rows. */
INLINE void transpose(uint32_t *const *rows, unsigned first, const uint8_t *base,
                      const uint32_t *addresses)
{
    half_row lanes[] = {TWO_LANES(first), TWO_LANES(first + 1), TWO_LANES(first + 2),
                        TWO_LANES(first + 3)};
    half_row low[] = {ZIP(lanes[0], lanes[2], 0), ZIP(lanes[1], lanes[3], 0)},
             high[] = {ZIP(lanes[0], lanes[2], 2), ZIP(lanes[1], lanes[3], 2)};
    *(half_row *)&rows[0][first] = ZIP(low[0], low[1], 0);
    *(half_row *)&rows[1][first] = ZIP(low[0], low[1], 2);
    *(half_row *)&rows[2][first] = ZIP(high[0], high[1], 0);
    *(half_row *)&rows[3][first] = ZIP(high[0], high[1], 2);
}

/* Lanes whose rows lie whole pages apart evict one another's lines from the host's cache. So each
 * reads a line's worth while it has the chance. */
INLINE void gather_ahead(struct tmu *tmu, const uint8_t *base, const uint32_t *addresses)
{
    for (unsigned first = 0; first < QPU_LANES; first += QPU_LANES / 2)
        for (size_t word = 0; word < WORDS_AHEAD; word += 4) {
            qpu_row *rows = tmu->ahead + word;
            transpose((uint32_t *[]){rows[0], rows[1], rows[2], rows[3]}, first, base + word * WORD,
                      addresses);
        }
    tmu->ahead_left = WORDS_AHEAD;
}

/* A word for every lane, all from one buffer. False, and nothing is done, for any other access. */
INLINE bool load_words(const struct qpu *qpu, const uint32_t *addresses)
{
    struct tmu *tmu = &qpu->thread->tmu;
    if (tmu->config != UINT32_MAX || tmu->data_count || tmu->count >= TMU_WORDS)
        return false;
    const struct page *page = &qpu->timeslice.pages[addresses[0] >> GUEST_PAGE_BITS];
    const uint8_t *base = qpu->memory_base;
    row_vector row = *(const row_vector *)addresses, *walk = (row_vector *)tmu->walk;
    if (!ANY((row - ROW_OFFSETS) ^ addresses[0])) {
        if (!page_reach(page, addresses[0], sizeof row, ACCESS_READ))
            return false;
        prefetch_row(tmu, base, addresses[0]);
        memcpy(&row, base + addresses[0], sizeof row);
    } else if (!tmu->is_walking || ANY(row ^ *walk) ||
               (!tmu->ahead_left && !holds_all(page, addresses, WORDS_AHEAD))) {
        if (!holds_all(page, addresses, 1))
            return false;
        *walk = row + WORD;
        tmu->ahead_left = 0;
        tmu->is_walking = true;
#pragma unroll
        for (unsigned lane = 0; lane < QPU_LANES; lane++)
            row[lane] = *(const any_word *)(base + addresses[lane]);
    } else {
        if (!tmu->ahead_left)
            gather_ahead(tmu, base, addresses);
        *walk = row + WORD;
        row = *(row_vector *)tmu->ahead[WORDS_AHEAD - tmu->ahead_left--];
    }
    *(row_vector *)tmu->results[(tmu->first + tmu->count++) % TMU_DEPTH] = row;
    return true;
}

INLINE void load_vectors(struct tmu *tmu, const uint8_t *base, const uint32_t *addresses,
                         unsigned words)
{
    uint32_t *rows[MOST_COMPONENTS];
    for (unsigned word = 0; word < MOST_COMPONENTS; word++)
        rows[word] = tmu->results[(tmu->first + tmu->count + word) % TMU_DEPTH];
    tmu->count += words;
    for (unsigned first = 0; first < QPU_LANES; first += QPU_LANES / 2)
        transpose(rows, first, base, addresses);
}

INLINE void store_vectors(struct qpu *qpu, const uint32_t *addresses, unsigned words)
{
    const struct tmu *tmu = &qpu->thread->tmu;
    uint8_t *base = qpu->v3d->gpu.setup.memory->base;
    for (unsigned lane = 0; lane < QPU_LANES; lane++) {
        before_store(qpu, addresses[lane]);
        for (unsigned word = 0; word < words; word++)
            ((any_word *)(base + addresses[lane]))[word] = tmu->data[word][lane];
    }
}

WIDE_IF_POSSIBLE bool tmu_move_vectors(struct qpu *qpu, const uint32_t *addresses, unsigned words)
{
    struct tmu *tmu = &qpu->thread->tmu;
    /* A load takes four words, whatever it needs. */
    if ((qpu->v3d->version->wraps_vectors &&
         ANY((*(const row_vector *)addresses & 15) > 16 - words * WORD)) ||
        !holds_all(&qpu->timeslice.pages[addresses[0] >> GUEST_PAGE_BITS], addresses,
                   MOST_COMPONENTS))
        return false;
    if (!tmu->data_count)
        load_vectors(tmu, qpu->memory_base, addresses, words);
    else if (words == 1)
        store_vectors(qpu, addresses, 1);
    else if (MIN(words, tmu->data_count) == MOST_COMPONENTS)
        store_vectors(qpu, addresses, MOST_COMPONENTS);
    else
        store_vectors(qpu, addresses, MIN(words, tmu->data_count));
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
    if (call->helper == HELP_WRITE + AT_tmud * HELPER_ARGUMENT &&
        tmu->data_count < MOST_COMPONENTS && regs[call->first + 1] == REG_ALL_LANES) {
        *(row_vector *)tmu->data[tmu->data_count++] =
            *(row_vector *)thread_row(thread, regs[call->first] - REG_FIRST_ROW);
        return true;
    }
    return call->helper == HELP_WRITE + AT_tmua * HELPER_ARGUMENT &&
           regs[call->first + 1] == REG_ALL_LANES && thread->live_lanes == ALL_QPU_LANES &&
           load_words(qpu, thread_row(thread, regs[call->first] - REG_FIRST_ROW));
}

static bool help_portably(void *context, const struct lir_call *call, struct timeslice *timeslice)
{
    return help_quickly(context, call) || qpu_help(context, call, timeslice);
}

#if defined(__x86_64__)
__attribute__((target("avx2"))) static bool
help_with_avx2(void *context, const struct lir_call *call, struct timeslice *timeslice)
{
    return help_quickly(context, call) || qpu_help(context, call, timeslice);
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
