/* Squares some numbers on two simulated GPUs in one process, with heddle's C library.
 *
 *     cc library.c $(pkg-config --cflags --libs heddle) -o library
 */
#include <heddle.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 16 };

static const char OPENCL[] = "kernel void square(global int *out)\n"
                             "{\n"
                             "    int i = get_global_id(0);\n"
                             "    out[i] = i * i;\n"
                             "}\n";

static const char QPU[] = "eidx r0                           ; ldunifrf.rf3\n"
                          "shl r1, r0, 2     ; umul24 r2, r0, r0\n"
                          "nop               ; mov tmud, r2\n"
                          "add tmua, rf3, r1\n"
                          "tmuwt -           ; thrsw\n"
                          "nop               ; thrsw\n"
                          "nop\nnop\n"
                          "nop               ; thrsw\n"
                          "nop\nnop\n";

static void must(heddle_error *error)
{
    if (!error)
        return;
    fprintf(stderr, "%s\n", error->message);
    heddle_error_free(error);
    exit(1);
}

/* `kernel` is NULL for machine code. */
static void try_out(const char *title, heddle_machine *machine, heddle_program *program,
                    const char *kernel)
{
    uint32_t out;
    must(heddle_allocate(machine, COUNT * sizeof(int32_t), &out));
    heddle_job job = {
        .kernel = kernel,
        .global_size = {COUNT},
        .arguments = (heddle_argument[]){{&out, sizeof out}},
        .argument_count = 1,
    };
    must(heddle_launch(program, &job));

    int32_t squares[COUNT];
    uint64_t cycles;
    must(heddle_read(machine, out, squares, sizeof squares));
    must(heddle_get_counter(machine, "cycles", &cycles));
    printf("%s:", title);
    for (int i = 0; i < COUNT; i++)
        printf(" %" PRId32, squares[i]);
    printf(", in about %" PRIu64 " cycles\n", cycles);
}

int main(void)
{
    heddle_machine *rogue, *pi;
    must(heddle_open(&(heddle_options){"rogue-gt7600", .mode = HEDDLE_PROFILE}, &rogue));
    must(heddle_open(&(heddle_options){"videocore6", .mode = HEDDLE_PROFILE}, &pi));

    heddle_program *compiled, *assembled;
    must(heddle_compile(rogue, "square.cl", OPENCL, NULL, &compiled));
    must(heddle_assemble(pi, "square.s", QPU, &assembled));
    try_out("Rogue", rogue, compiled, "square");
    try_out("Pi 4", pi, assembled, NULL);

    heddle_close(rogue);
    heddle_close(pi);
    return 0;
}
