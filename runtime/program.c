/* The life of a C program. Every core runs main, but they share one set of variables. So core 0
 * alone clears .bss and runs the constructors before that, and the exit handlers after it. */
#include "thread.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

extern uint32_t __bss_start[], _end[];
typedef void (*const handler)(void);
extern handler __ctors_start[], __ctors_end[], __dtors_end[];
extern void (*const __fini_array_end[])(int code, void *handle),
    (*const __exit_runners_end[])(int code, void *handle);
int main(int argc, char **argv);
void __libc_init_array(void);
_Noreturn void __vx_halt(int code, bool others_run);

/* Memory may hold anything at the start, and also what an earlier launch left. That is never READY,
 * which a core sets and core 0 takes back. */
enum stage { READY = 0x52656479, RUNNING, DONE };

static void set_stage(int core, enum stage stage)
{
    vx_fence();
    FIELD(core_leader(core), THREAD_CORE_STAGE) = stage;
}

/* A fence may empty the data cache, so there is a pause between looks. */
static void await_stage(int core, enum stage stage)
{
    enum { PAUSE = 256 };
    for (vx_fence(); FIELD(core_leader(core), THREAD_CORE_STAGE) != stage; vx_fence())
        for (int i = 0; i < PAUSE; i++)
            __asm__ volatile("");
}

static void prepare_for_all(void)
{
    for (int core = 1; core < vx_num_cores(); core++)
        await_stage(core, READY);
    /* Left to itself, the compiler would call memset, which goes a byte at a time. */
    for (volatile uint32_t *word = __bss_start; word < _end; word++)
        *word = 0;
    __libc_init_array();
    for (handler *next = __ctors_end; next > __ctors_start;)
        (*--next)();
    for (int core = 1; core < vx_num_cores(); core++)
        set_stage(core, RUNNING);
}

_Noreturn void __vx_run_program(void)
{
    static char *const NO_ARGUMENTS[] = {NULL};
    int core = vx_core_id();
    if (core == 0) {
        prepare_for_all();
    } else {
        set_stage(core, READY);
        await_stage(core, RUNNING);
    }
    exit(main(0, (char **)NO_ARGUMENTS));
}

/* The handlers of atexit. picolibc 1.8 exports the function that calls them, and 1.8.10 has only
 * its address, in a section of its own. Either is there only if the program has such handlers. */
static void run_exit_handlers(int code)
{
    void __call_exitprocs(int code, void *handle) __attribute__((weak));
    if (__call_exitprocs)
        __call_exitprocs(code, NULL);
    if (__exit_runners_end - __fini_array_end > 0)
        __fini_array_end[0](code, NULL);
}

/* Replaces picolibc's, which would run the handlers in whichever core came first. */
void exit(int code)
{
    void __libc_fini_array(void);
    if (vx_core_id() != 0)
        _exit(code);
    for (int core = 1; core < vx_num_cores() && code == 0; core++)
        await_stage(core, DONE);
    run_exit_handlers(code);
    for (handler *next = __ctors_end; next < __dtors_end; next++)
        (*next)();
    __libc_fini_array();
    _exit(code);
}

#pragma weak raise

/* Replaces picolibc's, which would give each thread of every program a table of handlers. */
void abort(void)
{
    if (raise)
        raise(SIGABRT);
    _exit(128 + SIGABRT);
}

void _exit(int code)
{
    static volatile int failure; /* of any core, so that core 0 does not report success over it */
    if (code)
        failure = code;
    set_stage(vx_core_id(), DONE);
    __vx_halt(code ? code : failure, FIELD(core_leader(vx_core_id()), THREAD_CORE_JOB) != 0);
}
