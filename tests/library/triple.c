/* A Vortex program that triples an array, and then exits with the code that it is given. */
#include <vx_spawn.h>

struct arguments {
    int *data, count, exit_code;
};

static void triple(int index, void *data)
{
    ((int *)data)[index] *= 3;
}

int main(void)
{
    const struct arguments *arguments = (void *)0x7ffff000; // NOLINT(performance-no-int-to-ptr)
    vx_spawn_tasks(arguments->count, triple, arguments->data);
    return arguments->exit_code & 0xff;
}
