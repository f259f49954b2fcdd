/* The semaphores and the mutex. Tools hear of a release as a barrier that is reached, and of an
 * acquisition as one that is passed. */
#include "target/vc4/core/state.h"

enum { FULL_SEMAPHORE = 15 };

static bool can_grant(const struct vc4_qpu *qpu, uint32_t wish)
{
    const struct vc4 *vc4 = qpu->vc4;
    if (wish % ACQUIRE == MUTEX)
        return wish == MUTEX || !vc4->mutex_owner || vc4->mutex_owner == qpu;
    return vc4->semaphores[wish % ACQUIRE] != (wish & ACQUIRE ? 0 : FULL_SEMAPHORE);
}

static void grant(struct vc4_qpu *qpu, uint32_t wish)
{
    struct vc4 *vc4 = qpu->vc4;
    uint32_t number = wish % ACQUIRE;
    TOOLS_CALL(&vc4->gpu.tools, barrier,
               &(struct barrier_event){qpu->number, 1, true,
                                       wish & ACQUIRE ? BARRIER_PASSED : BARRIER_REACHED, number});
    if (number != MUTEX)
        vc4->semaphores[number] += wish & ACQUIRE ? -1 : 1;
    else if (wish & ACQUIRE || vc4->mutex_owner == qpu)
        vc4->mutex_owner = wish & ACQUIRE ? qpu : NULL;
}

bool vc4_resume(struct vc4_qpu *qpu)
{
    for (; qpu->wish_count && can_grant(qpu, qpu->wishes[0]); qpu->wish_count--) {
        grant(qpu, qpu->wishes[0]);
        qpu->wishes[0] = qpu->wishes[1];
    }
    if (qpu->state == QPU_WAITING && !qpu->wish_count)
        qpu->state = QPU_RUNNING;
    return qpu->state == QPU_RUNNING;
}

static void report_wait(struct vc4_qpu *qpu)
{
    const struct vc4_qpu *owner = qpu->vc4->mutex_owner;
    struct vc4_hang at = {FINDING_DEADLOCK, qpu->wish_pc};
    uint32_t wish = qpu->wishes[0];
    if (wish % ACQUIRE == MUTEX)
        vc4_hang(qpu, at, "the mutex will never be free: QPU %u has it, and %s", owner->number,
                 owner->state == QPU_IDLE ? "has ended" : "waits too");
    else if (wish & ACQUIRE)
        vc4_hang(qpu, at, "semaphore %u is 0, and no QPU is left to release it", wish % ACQUIRE);
    else
        vc4_hang(qpu, at, "semaphore %u is at its limit of %d, and no QPU is left to acquire it",
                 wish, FULL_SEMAPHORE);
}

/* Who waits for the mutex is the likelier cause of another's wait for a semaphore, unless its owner
 * waits. */
void vc4_report_deadlock(struct vc4 *vc4)
{
    struct vc4_qpu *culprit = NULL;
    EACH_QPU (qpu, vc4)
        if (qpu->state == QPU_WAITING &&
            (!culprit || qpu == vc4->mutex_owner ||
             (qpu->wishes[0] == MUTEX + ACQUIRE && culprit != vc4->mutex_owner)))
            culprit = qpu;
    if (culprit)
        report_wait(culprit);
}
