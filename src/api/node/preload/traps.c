#include "api/node/preload/traps.h"

#include "api/node/preload/preload.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

static enum fault_verdict (*_Atomic fault_hook)(char *address);
static void (*step_hook)(void);
static struct sigaction programs[2]; /* for SIGSEGV and SIGTRAP */
static _Thread_local bool is_stepping;
static _Thread_local uint64_t mask_before_step; /* as the kernel has one */

#if defined(__x86_64__)

enum { TRAP_FLAG = 0x100 };

static bool prepare_steps(void)
{
    return true;
}

static void begin_step(mcontext_t *state)
{
    state->gregs[REG_EFL] |= TRAP_FLAG;
}

static void end_step(mcontext_t *state)
{
    state->gregs[REG_EFL] &= ~TRAP_FLAG;
}

#else

/* ARM has no trap flag. A copy of the instruction runs instead, with a breakpoint after it. */
#if defined(__aarch64__)
#define PC(state) (state)->pc
#define IS_THUMB(state) false
static const uint32_t BREAKPOINT = 0xd4200000;
#else
#define PC(state) (state)->arm_pc
#define IS_THUMB(state) ((state)->arm_cpsr & 0x20)
static const uint32_t BREAKPOINT = 0xe1200070;
#endif

enum { THUMB_BREAKPOINT = 0xbe00, LONG_THUMB = 0xe800, COPY_SIZE = 8 };

static char *copy;
static uintptr_t next_pc;

static bool prepare_steps(void)
{
    copy = mmap(NULL, COPY_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
                -1, 0);
    return copy != MAP_FAILED;
}

static void begin_step(mcontext_t *state)
{
    const uint16_t *code = (const uint16_t *)PC(state);
    size_t size = IS_THUMB(state) && code[0] < LONG_THUMB ? 2 : 4;
    memcpy(copy, code, size);
    memcpy(copy + size, &(uint32_t){IS_THUMB(state) ? THUMB_BREAKPOINT : BREAKPOINT}, 4);
#if defined(__aarch64__)
    __asm__ volatile("dc cvau, %0; dsb ish; ic ivau, %0; dsb ish; isb" : : "r"(copy) : "memory");
#else
    syscall(__ARM_NR_cacheflush, copy, copy + COPY_SIZE, 0);
#endif
    next_pc = PC(state) + size;
    PC(state) = (uintptr_t)copy;
}

static void end_step(mcontext_t *state)
{
    PC(state) = next_pc;
}

#endif

static int set_action(int number, const struct sigaction *action, struct sigaction *old)
{
    NEXT(sigaction);
    return next(number, action, old);
}

/* Without a handler, the signal comes again and has its default effect. */
static void pass_on(int number, siginfo_t *info, void *context)
{
    struct sigaction action = programs[number == SIGTRAP];
    if (action.sa_flags & (int)SA_RESETHAND)
        programs[number == SIGTRAP] = (struct sigaction){0};
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        set_action(number, &(struct sigaction){0}, NULL);
        raise(number);
    } else if (action.sa_flags & SA_SIGINFO) {
        action.sa_sigaction(number, info, context);
    } else {
        action.sa_handler(number);
    }
}

/* No other signal may come between the fault and the end of its step. */
static void take_signal(int number, siginfo_t *info, void *context)
{
    ucontext_t *interrupted = context;
    int error = errno;
    enum fault_verdict verdict = number == SIGTRAP
                                     ? (is_stepping ? FAULT_IS_MENDED : FAULT_IS_PROGRAMS)
                                 : info->si_code > 0 ? fault_hook(info->si_addr)
                                                     : FAULT_IS_PROGRAMS;
    if (verdict == FAULT_IS_PROGRAMS) {
        pass_on(number, info, context);
    } else if (verdict == FAULT_NEEDS_STEP) {
        is_stepping = true;
        begin_step(&interrupted->uc_mcontext);
        memcpy(&mask_before_step, &interrupted->uc_sigmask, sizeof(uint64_t));
        uint64_t others = ~(UINT64_C(1) << (SIGSEGV - 1) | UINT64_C(1) << (SIGTRAP - 1));
        memcpy(&interrupted->uc_sigmask, &others, sizeof others);
    } else if (number == SIGTRAP) {
        is_stepping = false;
        end_step(&interrupted->uc_mcontext);
        memcpy(&interrupted->uc_sigmask, &mask_before_step, sizeof(uint64_t));
        step_hook();
    }
    errno = error;
}

bool traps_install(enum fault_verdict (*on_fault)(char *address), void (*after_step)(void))
{
    const struct sigaction own = {.sa_sigaction = take_signal, .sa_flags = SA_SIGINFO | SA_NODEFER};
    step_hook = after_step;
    return atomic_exchange(&fault_hook, on_fault) ||
           (prepare_steps() && set_action(SIGSEGV, &own, &programs[0]) == 0 &&
            set_action(SIGTRAP, &own, &programs[1]) == 0);
}

static bool is_ours(int number)
{
    return fault_hook && (number == SIGSEGV || number == SIGTRAP);
}

EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    if (!is_ours(number))
        return set_action(number, action, old);
    struct sigaction *own = &programs[number == SIGTRAP], before = *own;
    *own = action ? *action : before;
    if (old)
        *old = before;
    return 0;
}

EXPORTED sighandler_t signal(int number, sighandler_t handler)
{
    NEXT(signal);
    if (!is_ours(number))
        return next(number, handler);
    struct sigaction old;
    sigaction(number, &(struct sigaction){.sa_handler = handler}, &old);
    return old.sa_handler;
}
