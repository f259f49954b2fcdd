/* The devices through which a program prints. */
#include "vortex/state.h"

#include <stdio.h>

enum { LONGEST_LINE = 1 << 16 };

/* As upstream's simulators print it, and through stdio, to fall in line with a host's own output.
 */
static void print_line(struct bytes *line, uint32_t slot)
{
    flockfile(stdout);
    printf("#%u: ", slot);
    fwrite(bytes_text(line), 1, line->size, stdout);
    putchar('\n');
    fflush(stdout);
    funlockfile(stdout);
    bytes_clear(line);
}

void console_put(struct core *core, uint32_t slot, char c)
{
    struct bytes *line = &core->lines[slot];
    if (c != '\n')
        bytes_append(line, &c, 1);
    if (c == '\n' || line->size == LONGEST_LINE)
        print_line(line, slot);
}

void gpu_flush_console(struct gpu *gpu)
{
    for (struct core *core = gpu->cores; core < gpu->cores + gpu->core_count; core++)
        for (uint32_t slot = 0; slot < VORTEX_CONSOLE_SLOTS; slot++)
            if (core->lines[slot].size)
                print_line(&core->lines[slot], slot);
}

/* The protocol of RISC-V's test suite. An odd value is an exit code, times two plus one. An even
 * one points to a system call in 64-bit words, and the suite only ever writes. */
void tohost_put(struct core *core, uint32_t value)
{
    enum { FROMHOST = 64, SYSTEM_WRITE = 64 };
    struct gpu *gpu = core->gpu;
    uint8_t *memory = gpu->setup.memory->base;
    uint64_t call[4];
    if (value & 1) {
        gpu->exit_code = value >> 1;
        gpu->has_exited = core->yields = true;
    } else if (value && value <= GUEST_SIZE - sizeof call) {
        memcpy(call, memory + value, sizeof call);
        uint64_t start = (uint32_t)call[2], size = MIN((uint32_t)call[3], GUEST_SIZE - start);
        call[0] = call[0] == SYSTEM_WRITE
                      ? fwrite(memory + start, 1, MIN(size, LONGEST_LINE), stdout)
                      : UINT64_MAX;
        memcpy(memory + value, call, sizeof *call);
        memory[(uint32_t)(gpu->start.tohost + FROMHOST)] = 1;
    }
}
