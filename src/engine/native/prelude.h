/* What printed programs include, having defined WIDTH and ROW. A vector is a whole warp, which the
 * compiler cuts into those of the host. Only clang at run time compiles this. */
#pragma once

#include "engine/gates.h"
#include "engine/native/timeslice_function.h"

#define OPS_ARE_FUSED
#define CHUNK 1
#include "engine/ops/ops.h"
#undef CHUNK
#if WIDTH != 8
#define CHUNK 8
#include "engine/ops/vector.h"
#undef CHUNK
#endif
#define CHUNK WIDTH
#include "engine/ops/ops.h"

/* As in ops.h. */
#pragma clang diagnostic ignored "-Wconversion"

enum { ROWS = WIDTH / ROW, OCTETS = WIDTH / 8 };

#if defined(__AVX512F__)
enum { HAS_MASK_REGISTERS = true };
#else
enum { HAS_MASK_REGISTERS = false };
#endif

/* A call of one of these leaves the caller's vectors in their registers. */
#define LEAF OUTLINE __attribute__((preserve_all))

/* Before other code runs. The compiler is told not to do this, since it would in a LEAF too. */
INLINE void leave_vectors(void)
{
#if defined(__AVX__)
    __builtin_ia32_vzeroupper();
#endif
}

#define EACH_OCTET(octet) _Pragma("unroll") for (unsigned octet = 0; octet < OCTETS; octet++)

INLINE u32x8 octet_of(const u32v *lanes, unsigned octet)
{
    return *(u32x8 *)memcpy(&(u32x8){0}, (const uint32_t *)lanes + (size_t)8 * octet,
                            sizeof(u32x8));
}

INLINE bool any_bit(u32x8 lanes)
{
    return __builtin_reduce_or(lanes);
}

/* Keeps the compiler from moving what follows out of a rare path. */
#define REFRESH(lanes)                     \
    do {                                   \
        u32v copy = (lanes);               \
        __asm__ volatile("" : "+m"(copy)); \
        (lanes) = copy;                    \
    } while (0)

INLINE u32v spread32(uint32_t base, uint32_t x, uint32_t y)
{
    return base + lane_numbers() % ROW * x + lane_numbers() / ROW * y;
}

INLINE u64v spread64(uint64_t base, uint64_t x, uint64_t y)
{
    return base + CONVERT(u64v, lane_numbers() % ROW) * x + CONVERT(u64v, lane_numbers() / ROW) * y;
}

#include "engine/native/prelude_masks.h"
#if WIDTH > 8
#include "engine/native/prelude_gather.h"
#endif
#include "engine/native/prelude_memory.h"

#if WIDTH > 8
#include "engine/native/prelude_ahead.h"
#else
#define DECLARE_READ_AHEAD
#define FORGET_READ_AHEAD
#endif
#include "engine/native/prelude_atomic.h"
#include "engine/native/prelude_tally.h"

/* A piece returns whether the timeslice goes on in another. What cannot change during a timeslice
 * is read through pointers of its own, so that no store seems to change it. */
#define BEGIN_PIECE(number)                                                                       \
    OUTLINE bool piece##number(struct timeslice *timeslice, step_function *interpret,             \
                               const struct timeslice fixed[static restrict 1],                   \
                               const struct page *restrict pages, const uint8_t *restrict inputs) \
    {                                                                                             \
        uint8_t *const frame = timeslice->warp->frame;                                            \
        struct split_stack *const splits = &timeslice->warp->splits;                              \
        uint64_t mask = timeslice->warp->mask, lane_instructions = timeslice->lane_instructions,  \
                 chosen;                                                                          \
        int64_t fuel = timeslice->fuel;                                                           \
        uint32_t last;                                                                            \
        bool goes_on = false;                                                                     \
        struct page loop_pages[MOST_LOOP_ROOTS];                                                  \
        DECLARE_READ_AHEAD;

#define END_PIECE                                     \
    fault:                                            \
    timeslice->warp->stop = STOP_FAULT;               \
    leave:                                            \
    timeslice->fuel = fuel;                           \
    timeslice->lane_instructions = lane_instructions; \
    leave_vectors();                                  \
    return goes_on;                                   \
    }

#define CONTINUE_AT(inst)                    \
    do {                                     \
        timeslice->warp->mask = mask;        \
        timeslice->warp->next_inst = (inst); \
        goes_on = true;                      \
        goto leave;                          \
    } while (0)

/* The linker puts this section first. */
#define ENTRY                                                                \
    __attribute__((section(".entry"))) void run(struct timeslice *timeslice, \
                                                step_function *interpret)
#define RUN_PIECE(number) \
    piece##number(timeslice, interpret, timeslice, timeslice->pages, timeslice->warp->frame)

#define SLOT(type, place) ((struct __attribute__((packed, may_alias)) { type it; } *)(place))->it
#define AT(type, offset) SLOT(type, frame + (offset))
#define INPUT(type, offset) SLOT(type, inputs + (offset))

#define COUNT(cost) \
    (fuel -= (cost), lane_instructions += (cost) * (uint64_t)__builtin_popcountll(mask))

#define STOP(why, last_inst, next_inst)                              \
    do {                                                             \
        warp_stop(timeslice->warp, why, last_inst, next_inst, mask); \
        goto leave;                                                  \
    } while (0)

#define OR_FAULT(done)         \
    do {                       \
        if (UNLIKELY(!(done))) \
            goto fault;        \
    } while (0)

LEAF __attribute__((cold)) bool step_rarely(step_function *interpret, struct timeslice *timeslice,
                                            uint32_t inst, uint64_t mask)
{
    leave_vectors();
    return interpret(timeslice, inst, mask);
}

#define INTERPRET(inst) OR_FAULT((leave_vectors(), interpret(timeslice, inst, mask)))
#define INTERPRET_RARELY(inst) OR_FAULT(step_rarely(interpret, timeslice, inst, mask))
#define CALL(inst, call) OR_FAULT((leave_vectors(), timeslice_call(timeslice, inst, call, mask)))

#define GATED_CALL(inst, owner, gate)                        \
    do {                                                     \
        struct gates *gates = fixed->helpers[owner].context; \
        if (LIKELY(gate_is_shut(gates, gate)))               \
            gates->clock++;                                  \
        else                                                 \
            INTERPRET_RARELY(inst);                          \
    } while (0)

/* A value that the compiler must produce just here, and then knows nothing of. So an op raises
 * the host's floating-point flags in its place, without -ffp-model=strict. */
#define PINNED(value)                 \
    ({                                \
        __auto_type pinned = (value); \
        pin(&pinned);                 \
        pinned;                       \
    })

#define DEFINE_PIN(type, constraint)               \
    LANEWISE void pin(type *value)                 \
    {                                              \
        __asm__ volatile("" : constraint(*value)); \
    }

DEFINE_PIN(uint32_t, "+r")
DEFINE_PIN(uint64_t, "+r")
DEFINE_PIN(f32x1, "+m")
DEFINE_PIN(f64x1, "+m")
DEFINE_PIN(u32x1, "+m")
DEFINE_PIN(u64x1, "+m")
DEFINE_PIN(u32v, "+m")
DEFINE_PIN(u64v, "+m")
DEFINE_PIN(f64v, "+m")
#if defined(__x86_64__) && (WIDTH == 4 || (WIDTH == 8 && defined(__AVX__)))
DEFINE_PIN(f32v, "+x")
#elif defined(__AVX__) && WIDTH == 16
LANEWISE void pin(f32v *value)
{
    __auto_type low = value->lo;
    __auto_type high = value->hi;
    __asm__ volatile("" : "+x"(low), "+x"(high));
    *value =
        __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
}
#else
DEFINE_PIN(f32v, "+m")
#endif

#define DEFINE_SPREAD_INTO(bits)                                                      \
    LEAF void spread_into##bits(uint8_t *slot, uint##bits##_t base, uint##bits##_t x, \
                                uint##bits##_t y)                                     \
    {                                                                                 \
        SLOT(u##bits##v, slot) = spread##bits(base, x, y);                            \
    }
DEFINE_SPREAD_INTO(32)
DEFINE_SPREAD_INTO(64)

/* Whether all lanes of an affine value surely lie below the limit, with no wrap between them. */
INLINE bool stays_below(uint64_t limit, uint64_t base, int64_t x, int64_t y)
{
    if (x != (int32_t)x || y != (int32_t)y)
        return false;
    x = stride((int32_t)x) * (ROW - 1);
    y = stride((int32_t)y) * (ROWS - 1);
    uint64_t down = (uint64_t)(-MIN(x, 0) - MIN(y, 0)), up = (uint64_t)(MAX(x, 0) + MAX(y, 0));
    return base >= down && __builtin_elementwise_add_sat(base, up) < limit;
}

/* Division of all lanes by one number, with a product that is at most 1 too small. */
INLINE u32v divide_udiv(u32v a, uint32_t b)
{
    if (__builtin_constant_p(b))
        return op_udiv_i32(a, (u32v)b);
    u32v quotient = CONVERT(u32v, CONVERT(u64v, a) * (UINT32_MAX / MAX(b, 1U)) >> 32);
    return (quotient - BITS_AS(u32v, a - quotient * b >= b)) | (b ? 0 : UINT32_MAX);
}

INLINE u32v divide_div(u32v a, uint32_t b)
{
    u32v sign = BITS_AS(u32v, BITS_AS(i32v, a ^ b) >> 31) & (b ? UINT32_MAX : 0);
    u32v magnitude = BITS_AS(i32v, a) < 0 ? -a : a;
    return (divide_udiv(magnitude, (int32_t)b < 0 ? -b : b) ^ sign) - sign;
}

INLINE u32v divide_urem(u32v a, uint32_t b)
{
    return a - divide_udiv(a, b) * b;
}

INLINE u32v divide_rem(u32v a, uint32_t b)
{
    return a - divide_div(a, b) * b;
}

LANEWISE u32v canonicalize_nan(u32v loose)
{
    return BITS_AS(u32v, canonical_f32(BITS_AS(f32v, loose)));
}

LANEWISE u64v canonicalize_nan(u64v loose)
{
    return BITS_AS(u64v, canonical_f64(BITS_AS(f64v, loose)));
}

INLINE u32v shuffle(u32v lanes, u32v from)
{
#if defined(__AVX2__) && WIDTH == 16
    /* The compiler would go lane by lane. */
    typedef int half __attribute__((ext_vector_type(8)));
    i32v a = BITS_AS(i32v, lanes), at = BITS_AS(i32v, from), low, high;
    low.lo = (half)__builtin_ia32_permvarsi256(a.lo, at.lo);
    low.hi = (half)__builtin_ia32_permvarsi256(a.lo, at.hi);
    high.lo = (half)__builtin_ia32_permvarsi256(a.hi, at.lo);
    high.hi = (half)__builtin_ia32_permvarsi256(a.hi, at.hi);
    return BITS_AS(u32v, at << 28 < 0 ? high : low);
#elif WIDTH > 8
    /* The compiler would copy the vector to the stack once for each lane. */
    union {
        u32v whole;
        uint32_t lane[WIDTH];
    } given = {lanes}, at = {from % WIDTH}, moved;
#pragma unroll 8
    for (unsigned lane = 0; lane < WIDTH; lane++)
        moved.lane[lane] = given.lane[at.lane[lane]];
    return moved.whole;
#else
    return __builtin_shufflevector(lanes, from);
#endif
}

/* The compiler calls these now and then, and native code can import nothing. */
#define LIBRARY_FUNCTION __attribute__((used, no_builtin, visibility("hidden")))

void *copy_bytes(char *to, const char *from, size_t size) __asm__("memcpy");
LIBRARY_FUNCTION void *copy_bytes(char *to, const char *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        to[i] = from[i];
    return to;
}

void *fill_bytes(char *to, int byte, size_t size) __asm__("memset");
LIBRARY_FUNCTION void *fill_bytes(char *to, int byte, size_t size)
{
    for (size_t i = 0; i < size; i++)
        to[i] = (char)byte;
    return to;
}
