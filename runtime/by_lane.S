#include "simt.inc"

/* Calls the function in t2 in one active lane after another. Arguments, results and sp pass through
 * untouched. The function is entered with one lane, so a call back to here takes the short way and
 * leaves the thread's record alone. */
function __vx_by_lane
    csrr t0, VX_CSR_ACTIVE_THREADS
    addi t1, t0, -1
    and t1, t1, t0
    bnez t1, 1f
    jr t2
1:  sw ra, THREAD_RETURN(tp)
    sw t0, THREAD_LANES(tp)
2:  neg t1, t0 /* t0 has the lanes that are still to come */
    and t1, t1, t0
    tmc t1
    jalr t2
    csrr t0, VX_CSR_ACTIVE_THREADS
    slli t0, t0, 1
    neg t0, t0
    lw t1, THREAD_LANES(tp)
    and t0, t0, t1
    bnez t0, 2b
    tmc t1
    lw ra, THREAD_RETURN(tp)
    ret
end __vx_by_lane
