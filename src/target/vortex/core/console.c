/* The devices through which a program prints. */
#include "target/printf.h"
#include "target/vortex/core/state.h"

#include <stdio.h>

enum { LONGEST_LINE = 1 << 16 };

/* As upstream's simulators print it, and through stdio, to fall in line with a host's own output.
 */
static void print_line(struct vortex *vortex, struct bytes *line, uint32_t slot)
{
    note_printed(&vortex->gpu.printed, line->data, line->size);
    flockfile(stdout);
    printf("#%u: ", slot);
    if (line->data)
        fwrite(line->data, 1, line->size, stdout);
    putchar('\n');
    fflush(stdout);
    funlockfile(stdout);
    bytes_clear(line);
}

/* A ring is emptied as it is filled, so its counts stay 0, and it loses nothing. */
void console_put(struct core *core, uint32_t offset, char c)
{
    uint32_t slot = core->vortex->version->has_dispatcher
                        ? (offset - VORTEX_RINGS_START) / VORTEX_RING_SIZE
                        : offset;
    if (slot >= VORTEX_CONSOLE_SLOTS)
        return;
    struct bytes *line = &core->lines[slot];
    if (c != '\n')
        bytes_append(line, &c, 1);
    if (c == '\n' || line->size == LONGEST_LINE)
        print_line(core->vortex, line, slot);
}

void vortex_flush_console(struct vortex *vortex)
{
    for (struct core *core = vortex->cores; core < vortex->cores + vortex->core_count; core++)
        for (uint32_t slot = 0; slot < VORTEX_CONSOLE_SLOTS; slot++)
            if (core->lines[slot].size)
                print_line(vortex, &core->lines[slot], slot);
}

/* The protocol of RISC-V's test suite. An odd value is an exit code, times two plus one. An even
 * one points to a system call in 64-bit words, and the suite only ever writes. */
void tohost_put(struct core *core, uint32_t value)
{
    enum { FROMHOST = 64, SYSTEM_WRITE = 64 };
    struct vortex *vortex = core->vortex;
    uint64_t call[4];
    if (value & 1) {
        vortex->exit_code = value >> 1;
        vortex->has_exited = core->yields = true;
    } else if (value && value <= GUEST_SIZE - sizeof call) {
        memcpy(call, vortex_memory(vortex, value, sizeof call), sizeof call);
        uint32_t start = (uint32_t)call[2];
        size_t size = MIN(MIN((uint32_t)call[3], LONGEST_LINE), GUEST_SIZE - start);
        note_printed(&vortex->gpu.printed, vortex_memory(vortex, start, size), size);
        call[0] = call[0] == SYSTEM_WRITE
                      ? fwrite(vortex_memory(vortex, start, size), 1, size, stdout)
                      : UINT64_MAX;
        memcpy(vortex_memory(vortex, value, sizeof call), call, sizeof *call);
        *vortex_memory(vortex, vortex->start.tohost + FROMHOST, 1) = 1;
    }
}
