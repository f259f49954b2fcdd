/* Part of every program that is built with ThreadSanitizer. Its runtime calls both functions before
 * it has started. */
#include <sys/personality.h>
#include <sys/syscall.h>
#include <unistd.h>

#define UNWATCHED __attribute__((disable_sanitizer_instrumentation, visibility("default")))

/* NOLINTBEGIN(bugprone-reserved-identifier): the runtime's */
const char *__tsan_default_options(void);
UNWATCHED const char *__tsan_default_options(void)
{
    return "halt_on_error=1 atexit_sleep_ms=0";
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* With many bits of ASLR the address space often does not suit the runtime. It then asks for ASLR
 * to be off, and runs the program anew. Containers refuse that request, and it would give up. If it
 * is not told so, it goes on until a layout suits it by chance, after some ten tries. */
UNWATCHED int personality(unsigned long persona)
{
    long old = syscall(SYS_personality, persona);
    return old < 0 ? 0 : (int)old;
}
