/* Handlers of the ops that do not depend on the warp's width. Part of handlers.c. */
#pragma once

#include "engine/interp/frame.h"

#define MASK_OP(name, expression)                                                \
    HANDLER(run_##name)                                                          \
    {                                                                            \
        uint64_t a = get_scalar(frame, step->a), b = get_scalar(frame, step->b); \
        (void)b;                                                                 \
        put_scalar(frame, step->result, expression);                             \
        NEXT;                                                                    \
    }

MASK_OP(mov_mask, a)
MASK_OP(and_mask, (a & b))
MASK_OP(or_mask, (a | b))
MASK_OP(xor_mask, (a ^ b))

HANDLER(run_merge_mask)
{
    uint64_t chosen = chosen_lanes(step, frame, mask);
    uint64_t kept = get_scalar(frame, step->result) & ~chosen;
    put_scalar(frame, step->result, kept | (get_scalar(frame, step->b) & chosen));
    NEXT;
}

HANDLER(run_first_i32)
{
    memcpy(frame + step->result, frame + step->a + (size_t)__builtin_ctzll(mask) * 4, 4);
    NEXT;
}

HANDLER(run_first_i64)
{
    memcpy(frame + step->result, frame + step->a + (size_t)__builtin_ctzll(mask) * 8, 8);
    NEXT;
}

HANDLER(run_ballot)
{
    put_scalar(frame, step->result, chosen_lanes(step, frame, mask));
    NEXT;
}

HANDLER(run_atomic_32)
{
    timeslice->deferred = mask;
    BECOME(finish_by_lane, step);
}
#define run_atomic_64 run_atomic_32

HANDLER(run_fence)
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    NEXT;
}

/* A block is counted as it ends. */
INLINE void count_block(const struct step *step, uint64_t mask, struct timeslice *timeslice)
{
    timeslice->fuel -= step->cost;
    timeslice->lane_instructions += (uint64_t)step->cost * (uint64_t)__builtin_popcountll(mask);
}

INLINE const struct step *successor(const struct step *step, unsigned which)
{
    return (const void *)((const char *)step + step->next[which]);
}

OUTLINE void end_timeslice(const struct step *step, const struct step *next, uint64_t mask,
                           struct timeslice *timeslice, enum stop stop)
{
    const struct step *steps = timeslice->steps;
    leave_handlers();
    warp_stop(timeslice->warp, stop, (uint32_t)(step - steps), (uint32_t)(next - steps), mask);
}

HANDLER(run_pause)
{
    end_timeslice(step, step, mask, timeslice, STOP_FUEL);
}

/* Each use is a jump of its own, which the host predicts far better than a shared one. */
#define GO_TO(which)                                           \
    do {                                                       \
        const struct step *next = successor(step, which);      \
        if (LIKELY(timeslice->fuel > 0 || next > step))        \
            BECOME(next->run, next);                           \
        end_timeslice(step, next, mask, timeslice, STOP_FUEL); \
        return;                                                \
    } while (0)

HANDLER(run_jump)
{
    count_block(step, mask, timeslice);
    GO_TO(0);
}

HANDLER(run_branch)
{
    count_block(step, mask, timeslice);
    if (chosen_lanes(step, frame, mask))
        GO_TO(0);
    GO_TO(1);
}

HANDLER(run_split)
{
    count_block(step, mask, timeslice);
    uint64_t chosen = chosen_lanes(step, frame, mask);
    put_scalar(frame, step->result, get_scalar(frame, step->result) | (mask & ~chosen));
    mask = chosen;
    if (mask)
        GO_TO(0);
    GO_TO(1);
}

HANDLER(run_park)
{
    count_block(step, mask, timeslice);
    put_scalar(frame, step->result, get_scalar(frame, step->result) | mask);
    mask = 0;
    GO_TO(0);
}

HANDLER(run_join)
{
    count_block(step, mask, timeslice);
    mask |= get_scalar(frame, step->result);
    put_scalar(frame, step->result, 0);
    if (mask)
        GO_TO(0);
    GO_TO(1);
}

HANDLER(run_depth)
{
    count_block(step, mask, timeslice);
    put_scalar(frame, step->result, timeslice->warp->splits.open.count);
    if (splits_have_room(&timeslice->warp->splits))
        GO_TO(0);
    GO_TO(1);
}

HANDLER(run_push)
{
    count_block(step, mask, timeslice);
    splits_push(&timeslice->warp->splits, &mask, mask & get_scalar(frame, step->a), step->imm);
    GO_TO(0);
}

HANDLER(run_pop)
{
    count_block(step, mask, timeslice);
    if (splits_pop(&timeslice->warp->splits, &mask))
        GO_TO(0);
    GO_TO(1);
}

HANDLER(run_resume)
{
    count_block(step, mask, timeslice);
    if (splits_resume(&timeslice->warp->splits, &mask, step->imm))
        GO_TO(0);
    GO_TO(1);
}

HANDLER(run_barrier)
{
    count_block(step, mask, timeslice);
    end_timeslice(step, successor(step, 0), mask, timeslice, STOP_BARRIER);
}

HANDLER(run_exit)
{
    count_block(step, mask, timeslice);
    end_timeslice(step, step, mask, timeslice, STOP_EXIT);
}

/* clang-format off */
#define CONTROL_OPS(X)                                                                      \
    X(mov_mask) X(and_mask) X(or_mask) X(xor_mask) X(merge_mask) X(first_i32) X(first_i64)  \
    X(ballot) X(atomic_32) X(atomic_64) X(fence) X(call)                                    \
    X(jump) X(branch) X(split) X(park) X(join) X(barrier) X(exit)                                    \
    X(depth) X(push) X(pop) X(resume)
/* clang-format on */
#define CONTROL_ENTRY(name) .by_shape[LIR_##name][0] = run_##name,
#define CONTROL_ENTRIES CONTROL_OPS(CONTROL_ENTRY).pause = run_pause,
