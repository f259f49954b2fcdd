/* Vortex images and QPU code. */
#include "support.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

/* The content of a file, until the next call. */
static const char *content_of(const char *path, size_t *size)
{
    static char content[1 << 20];
    FILE *file = fopen(path, "rb");
    *size = file ? fread(content, 1, sizeof content - 1, file) : 0;
    assert_true(file && fclose(file) == 0);
    content[*size] = '\0';
    return content;
}

static heddle_error *load(heddle_machine *machine, const char *path, heddle_program **program)
{
    size_t size;
    const char *code = content_of(path, &size);
    return heddle_load(machine, path, code, size, program);
}

static heddle_error *triple(heddle_program *program, uint32_t data, int32_t count, int32_t code)
{
    return LAUNCH(program, ARGUMENTS(VALUE(data), VALUE(count), VALUE(code)));
}

TEST(an_image_shares_buffers_with_opencl)
{
    static const char *const IMAGES[][2] = {{"vortex-1.x", IMAGE_FOLDER "/vortex-1.x.bin"},
                                            {"vortex-2.3", IMAGE_FOLDER "/vortex-2.3.elf"}};
    for (int i = 0; i < 2; i++) {
        heddle_machine *machine = OPEN(IMAGES[i][0], "cores=2,lanes=8");
        heddle_program *image,
            *kernel = compile(machine, "kernel void k(global int *a) { a[99]++; }");
        REFUSED("but the machine is", load(machine, IMAGES[!i][1], &image));
        OK(load(machine, IMAGES[i][1], &image));
        uint32_t data = counting_buffer(machine, 101), large;
        OK(heddle_allocate(machine, 32 << 20, &large));
        assert_true(large + (32 << 20) <= 0x7ffff000);

        OK(triple(image, data, 100, 0));
        OK(LAUNCH(kernel, "k", {1}, ARGUMENTS(VALUE(data))));
        FAILS(HEDDLE_FAULT, "7", triple(image, data, 100, 7));
        assert_string_equal(heddle_get_finding(machine, 0)->kind, "exit-code");
        OK(triple(image, data, 100, 0));
        assert_int_equal(int_at(machine, data, 99), (99 * 3 + 1) * 9);
        assert_int_equal(int_at(machine, data, 100), 100);
        /* What is left out has never been written: 0xbaadf00d. */
        FAILS(HEDDLE_FAULT, "exit code 13",
              LAUNCH(image, ARGUMENTS(VALUE(data), VALUE((int32_t){1}))));
        REFUSED("takes no sizes", LAUNCH(image, .global_size = {4}));
        REFUSED("no kernels", LAUNCH(image, "main"));
        REFUSED("more than 4096 bytes", LAUNCH(image, ARGUMENTS({&data, 4097})));
        heddle_close(machine);
    }
}

TEST(an_image_is_checked_against_the_buffers)
{
    heddle_machine *machine = OPEN("vortex-2.3", .mode = HEDDLE_CHECK);
    heddle_program *image;
    REFUSED("k.hex:1: ", heddle_load(machine, "k.hex", "text", 4, &image));
    OK(load(machine, IMAGE_FOLDER "/vortex-2.3.elf", &image));
    uint32_t data = counting_buffer(machine, 10);
    OK(triple(image, data, 10, 0));
    /* Nothing is left of those arguments. */
    FAILS(HEDDLE_FAULT, "", LAUNCH(image, ARGUMENTS(VALUE(data), VALUE((int32_t){1}))));
    assert_string_equal(heddle_get_finding(machine, 0)->kind, "uninitialized");
    FAILS(HEDDLE_FAULT, "triple.c:10: ", triple(image, data, 11, 0));
    assert_string_equal(heddle_get_finding(machine, 0)->kind, "out-of-bounds");
    heddle_close(machine);
}

/* The square of a matrix of 32 by 32, by four work-groups. */
TEST(the_example_sgemm_runs_in_every_mode)
{
    enum { N = 32 };
    float a[N * N], c[N * N];
    for (int i = 0; i < N * N; i++)
        a[i] = (float)(i * 7 % 13);
    for (enum heddle_mode mode = HEDDLE_RUN; mode <= HEDDLE_PROFILE; mode++) {
        heddle_machine *machine = OPEN("videocore6", .mode = mode);
        heddle_program *program;
        size_t size;
        OK(heddle_assemble(machine, "sgemm.s", content_of("../examples/qpu_sgemm.s", &size),
                           &program));
        uint32_t uniforms[] = {0, 0, 0, N, N * 4};
        OK(heddle_allocate(machine, sizeof a, &uniforms[0]));
        OK(heddle_allocate(machine, sizeof c, &uniforms[2]));
        uniforms[1] = uniforms[0];
        OK(heddle_write(machine, uniforms[0], a, sizeof a));
        OK(LAUNCH(program, .global_size = {N, N / 16}, ARGUMENTS(VALUE(uniforms))));
        OK(heddle_read(machine, uniforms[2], c, sizeof c));
        for (int i = 0; i < N * N; i++) {
            for (int k = 0; k < N; k++)
                c[i] -= a[i / N * N + k] * a[k * N + i % N];
            assert_true(c[i] == 0);
        }
        heddle_close(machine);
    }
}

TEST(a_qpu_is_held_to_the_size_of_a_buffer)
{
    static const char STORE[] = "eidx r0; ldunifrf.rf3\nshl r1, r0, 2\nmov tmud, r0\n"
                                "add tmua, rf3, r1\ntmuwt -; thrsw\nnop; thrsw\nnop\nnop\n"
                                "nop; thrsw\nnop\nnop";
    heddle_machine *machine = OPEN("videocore6", .mode = HEDDLE_CHECK);
    heddle_program *program;
    uint32_t whole, cut;
    OK(heddle_assemble(machine, "k.s", STORE, &program));
    OK(heddle_allocate(machine, 64, &whole));
    OK(heddle_allocate(machine, 63, &cut));
    OK(LAUNCH(program, .global_size = {16}, ARGUMENTS(VALUE(whole))));
    assert_null(heddle_get_finding(machine, 0));
    FAILS(HEDDLE_FAULT, "k.s:4: ", LAUNCH(program, .global_size = {16}, ARGUMENTS(VALUE(cut))));
    assert_non_null(strstr(heddle_get_finding(machine, 0)->message, "write of 4 bytes at byte 60"));
    heddle_close(machine);
}

TEST(a_grid_becomes_threads)
{
    static const char END[] = "nop; thrsw\nnop; thrsw\nnop\nnop\nnop; thrsw\nnop\nnop";
    heddle_machine *machine = OPEN("videocore6");
    heddle_program *program;
    REFUSED("k.s:2:", heddle_assemble(machine, "k.s", "nop\nfad r0, r1, r2", &program));
    REFUSED("8 bytes each", heddle_load(machine, "k.bin", "code", 4, &program));
    OK(heddle_assemble(machine, "k.s", END, &program));
    OK(LAUNCH(program, .global_size = {32, 48, 3}, {16, 16}, .qpu_flags = HEDDLE_QPU_FOUR_THREADS));
    assert_int_equal(counter(machine, "warp_instructions"), 7 * 2 * 3 * 3 * 16);
    OK(LAUNCH(program, .global_size = {60}, {20}));
    assert_int_equal(counter(machine, "warp_instructions"), 7 * 3 * 2);
    REFUSED("at most 256", LAUNCH(program, .global_size = {32, 32}, {32, 32}));
    REFUSED("times the group size 16", LAUNCH(program, .global_size = {24}));
    REFUSED("2^32 threads", LAUNCH(program, .global_size = {1 << 20, 1 << 16, 2}));
    REFUSED("unknown bit", LAUNCH(program, .global_size = {16}, .qpu_flags = 4));

    heddle_unload(program);
    OK(heddle_assemble(machine, "k.s", "# no load\r\nnop\n\nlabel:\nnop; ldtmu.r0", &program));
    FAILS(HEDDLE_FAULT, "k.s:5: ", LAUNCH(program, .global_size = {16}));
    assert_non_null(strstr(heddle_get_finding(machine, 0)->message, "ldtmu finds nothing"));
    heddle_close(machine);
}

TEST(each_qpu_of_videocore_4_gets_the_arguments)
{
    static const char STORE[] = "mov vw_setup, vpm_setup(1, 1, h32(0))\n"
                                "add vpm, unif, elem_num\n"
                                "mov vw_setup, vdw_setup_0(1, 16, dma_h32(0, 0))\n"
                                "mov vw_addr, unif\nread vw_wait\nthrend\nnop\nnop";
    static const uint64_t END[] = {0x300009e7009e7000, 0x100009e7009e7000, 0x100009e7009e7000};
    heddle_machine *machine = OPEN("videocore4");
    heddle_program *program;
    uint32_t uniforms[] = {100, 0}, row[16];
    OK(heddle_assemble(machine, "k.qasm", STORE, &program));
    OK(heddle_allocate(machine, sizeof row, &uniforms[1]));
    OK(LAUNCH(program, .global_size = {16}, ARGUMENTS(VALUE(uniforms))));
    OK(heddle_read(machine, uniforms[1], row, sizeof row));
    for (unsigned lane = 0; lane < 16; lane++)
        assert_int_equal(row[lane], 100 + lane);

    OK(heddle_load(machine, "k.bin", END, sizeof END, &program));
    OK(LAUNCH(program, .global_size = {16 * 20}));
    assert_int_equal(counter(machine, "warp_instructions"), 3 * 20);
    REFUSED("1 to 32 times", LAUNCH(program, .global_size = {16 * 33}));
    REFUSED("one axis", LAUNCH(program, .global_size = {16, 2}));
    REFUSED("16 lanes", LAUNCH(program, .global_size = {32}, {32}));
    REFUSED("no qpu_flags", LAUNCH(program, .global_size = {16}, .qpu_flags = 1));
    REFUSED("k.qasm:2:", heddle_assemble(machine, "k.qasm", "nop\nfad r0, r1, r2", &program));
    heddle_close(machine);
}

static unsigned count_descriptors(void)
{
    unsigned count = 0;
    DIR *listing = opendir("/proc/self/fd");
    while (listing && readdir(listing))
        count++;
    if (listing)
        closedir(listing);
    return count;
}

static unsigned long long mapped_bytes(void)
{
    size_t size;
    return strtoull(content_of("/proc/self/statm", &size), NULL, 10) * 4096;
}

TEST(closing_gives_all_back)
{
    unsigned descriptors = count_descriptors();
    unsigned long long mapped = mapped_bytes();
    for (int round = 0; round < 6; round++) {
        heddle_machine *machine = OPEN("vortex-2.3", .mode = (enum heddle_mode)(round % 3));
        heddle_program *image;
        OK(load(machine, IMAGE_FOLDER "/vortex-2.3.elf", &image));
        OK(triple(image, counting_buffer(machine, 4), 4, 0));
        heddle_close(machine);
    }
    assert_int_equal(count_descriptors(), descriptors);
    assert_true(mapped_bytes() < mapped + (512 << 20));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_image_shares_buffers_with_opencl),
        cmocka_unit_test(an_image_is_checked_against_the_buffers),
        cmocka_unit_test(the_example_sgemm_runs_in_every_mode),
        cmocka_unit_test(a_qpu_is_held_to_the_size_of_a_buffer),
        cmocka_unit_test(a_grid_becomes_threads),
        cmocka_unit_test(each_qpu_of_videocore_4_gets_the_arguments),
        cmocka_unit_test(closing_gives_all_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
