/* Machines, buffers and OpenCL C. */
#include "support.h"

#include <pthread.h>

static const char ADD[] = "kernel void add(global int *a, int n) { a[get_global_id(0)] += n; }";

TEST(bad_options_are_refused)
{
    heddle_machine *machine = (void *)&machine;
    REFUSED("did you mean 'warp32'", heddle_open(&(heddle_options){"warp23"}, &machine));
    assert_null(machine);
    REFUSED("did you mean 'lanes'", heddle_open(&(heddle_options){.set = "lane=4"}, &machine));
    REFUSED("threads: ", heddle_open(&(heddle_options){.threads = 1 << 20}, &machine));
    REFUSED("reserved", heddle_open(&(heddle_options){.reserved[7] = 1}, &machine));
    REFUSED("heddle_open needs machine", heddle_open(NULL, NULL));
    heddle_close(NULL);
    heddle_unload(NULL);
}

/* The tests run with HEDDLE_MACHINE=warp32. */
TEST(the_environment_is_not_read)
{
    heddle_machine *machine;
    uint32_t address;
    OK(heddle_open(NULL, &machine));
    FAILS(HEDDLE_NO_MEMORY, "rogue-gt7600 allows", heddle_allocate(machine, SIZE_MAX, &address));
    heddle_close(machine);
}

TEST(keys_can_be_read)
{
    heddle_machine *machine = OPEN("warp32", "cores=3, local_memory=2K");
    uint64_t value;
    OK(heddle_get_key(machine, "local_memory", &value));
    assert_int_equal(value, 2048);
    REFUSED("did you mean 'cores'", heddle_get_key(machine, "core", &value));
    REFUSED("no number", heddle_get_key(machine, "name", &value));
    heddle_close(machine);
}

TEST(copies_stay_within_a_buffer)
{
    heddle_machine *machine = OPEN(.set = "global_memory=1M");
    uint32_t first = counting_buffer(machine, 4), second, third, word = 0;
    OK(heddle_allocate(machine, 512 << 10, &second));
    FAILS(HEDDLE_NO_MEMORY, "no room", heddle_allocate(machine, 512 << 10, &third));
    assert_int_equal(int_at(machine, first, 3), 3);
    REFUSED("needs size > 0", heddle_allocate(machine, 0, &third));
    OK(heddle_write(machine, first, NULL, 0));
    assert_int_equal(int_at(machine, second, 1000), 0);
    REFUSED("ends after 3", heddle_write(machine, first + 13, &word, 4));
    REFUSED("no buffer at", heddle_read(machine, first + 16, &word, 4));
    REFUSED("no buffer at", heddle_read(machine, 0, &word, 4));
    REFUSED("do not fit", heddle_read(machine, second, &word, SIZE_MAX));
    REFUSED("no buffer starts", heddle_free(machine, second + 4));
    OK(heddle_write(machine, second, "ones", 4));
    OK(heddle_free(machine, second));
    REFUSED("no buffer starts", heddle_free(machine, second));
    OK(heddle_allocate(machine, 512 << 10, &third));
    assert_int_equal(int_at(machine, third, 0), 0);
    heddle_close(machine);
}

TEST(a_kernel_runs_on_every_kind_of_machine)
{
    static const heddle_options ALL[] = {
        {"rogue-gt7600"},
        {"videocore6", .mode = HEDDLE_PROFILE},
        {"vortex-1.x", .mode = HEDDLE_CHECK},
        {"vortex-2.3", "cores=2"},
        {"warp32", .engine = HEDDLE_NATIVE},
    };
    for (const heddle_options *each = ALL; each < ALL + sizeof ALL / sizeof *ALL; each++) {
        heddle_machine *machine = open_machine(*each);
        heddle_program *program =
            compile(machine, "kernel void k(global int *a, local int *t, char c, long2 v) {\n"
                             "    int i = get_global_id(1) * 8 + get_global_id(0);\n"
                             "    t[get_local_id(0)] = a[i];\n"
                             "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                             "    a[i] = t[3 - get_local_id(0)] + c + v.y * get_work_dim();\n"
                             "}");
        uint32_t buffer = counting_buffer(machine, 18), inside = buffer + 4;
        int8_t c = -100;
        int64_t v[2] = {0, 1000};
        OK(LAUNCH(program, "k", {8, 2}, {4},
                  ARGUMENTS(VALUE(inside), {NULL, 16}, VALUE(c), VALUE(v))));
        for (uint32_t i = 0; i < 16; i++)
            assert_int_equal(int_at(machine, inside, i), 1 + (i ^ 3) + 1900);
        assert_int_equal(int_at(machine, buffer, 17), 17);
        assert_null(heddle_get_finding(machine, 0));
        heddle_close(machine);
    }
}

TEST(a_build_gives_its_log)
{
    heddle_machine *machine = OPEN();
    heddle_program *program;
    REFUSED("a b.cl:2:19: error: use of undeclared identifier 'N'",
            heddle_compile(machine, "a b.cl", "\nkernel void k() { N; }", NULL, &program));
    assert_null(program);
    REFUSED("-bad", heddle_compile(machine, "k.cl", "", "-bad", &program));
    OK(heddle_compile(machine, "k.cl", "kernel void k() { N == 2; }", "-DN=get_work_dim()",
                      &program));
    assert_non_null(strstr(heddle_warnings(program), "k.cl:1:21: warning: equality"));
    heddle_unload(program);
    REFUSED("no machine code", heddle_load(machine, "k.bin", "code", 4, &program));
    REFUSED("no VideoCore", heddle_assemble(machine, "k.s", "nop", &program));
    heddle_close(machine);
}

TEST(a_refused_launch_changes_nothing)
{
    heddle_machine *machine = OPEN("warp32");
    heddle_program *program = compile(machine, ADD);
    uint32_t a = counting_buffer(machine, 64), wild = a + 256;
    int32_t n = 5;
    uint64_t value;
    REFUSED("no launch", heddle_get_counter(machine, "warp_instructions", &value));
    OK(LAUNCH(program, "add", {64}, ARGUMENTS(VALUE(a), VALUE(n))));
    uint64_t warps = counter(machine, "warp_instructions");
    assert_int_equal(counter(machine, "lane_instructions"), warps * 32);

    REFUSED("did you mean 'add'", LAUNCH(program, "ad", {64}));
    REFUSED("has 2 arguments, not 1", LAUNCH(program, "add", {64}, ARGUMENTS(VALUE(a))));
    REFUSED("argument 'n': its type int has 4 bytes",
            LAUNCH(program, "add", {64}, ARGUMENTS(VALUE(a), VALUE(value))));
    REFUSED("argument 'a': there is no buffer",
            LAUNCH(program, "add", {64}, ARGUMENTS(VALUE(wild), VALUE(n))));
    REFUSED("global_size[0] is 0", LAUNCH(program, "add", ARGUMENTS(VALUE(a), VALUE(n))));
    REFUSED("does not divide", LAUNCH(program, "add", {64}, {48}, ARGUMENTS(VALUE(a), VALUE(n))));
    REFUSED("only for QPU", LAUNCH(program, "add", {64}, .qpu_flags = 1));
    REFUSED("most need HEDDLE_PROFILE", heddle_get_counter(machine, "cycles", &value));
    REFUSED("did you mean 'warp_instructions'",
            heddle_get_counter(machine, "warp_instruction", &value));
    assert_int_equal(counter(machine, "warp_instructions"), warps);
    assert_int_equal(int_at(machine, a, 63), 68);
    heddle_close(machine);
}

TEST(a_fault_is_a_value_and_the_machine_goes_on)
{
    heddle_machine *machine = OPEN(.timeout_ms = 50);
    heddle_program *program = compile(machine, ADD);
    uint32_t none = 0;
    int32_t n = 1;
    FAILS(HEDDLE_FAULT, "k.cl:1: kernel add, work-item (0, 0, 0): out-of-bounds",
          LAUNCH(program, "add", {1}, ARGUMENTS(VALUE(none), VALUE(n))));
    assert_string_equal(heddle_get_finding(machine, 0)->kind, "out-of-bounds");

    heddle_program *endless =
        compile(machine, "kernel void k(volatile global int *a) { while (!*a); }");
    uint32_t a = counting_buffer(machine, 1);
    FAILS(HEDDLE_FAULT, "", LAUNCH(endless, "k", {1}, ARGUMENTS(VALUE(a))));
    assert_string_equal(heddle_get_finding(machine, 0)->kind, "timeout");
    assert_null(heddle_get_finding(machine, 1));
    heddle_close(machine);
}

TEST(check_gives_findings_for_each_launch)
{
    heddle_machine *machine = OPEN(.mode = HEDDLE_CHECK);
    heddle_program *program = compile(machine, "kernel void k(global int *a)\n"
                                               "{ a[get_global_id(0)] = 7; }");
    uint32_t a = counting_buffer(machine, 4);
    for (int round = 0; round < 2; round++) {
        FAILS(HEDDLE_FAULT, "k.cl:2: ", LAUNCH(program, "k", {5}, ARGUMENTS(VALUE(a))));
        const heddle_finding *finding = heddle_get_finding(machine, 0);
        assert_string_equal(finding->kind, "out-of-bounds");
        assert_string_equal(finding->file, "k.cl");
        assert_true(finding->line == 2 && finding->column == 23 && finding->is_error);
        assert_null(heddle_get_finding(machine, 1));
    }
    OK(LAUNCH(program, "k", {4}, ARGUMENTS(VALUE(a))));
    assert_null(heddle_get_finding(machine, 0));
    heddle_close(machine);
}

/* A warp that takes every eighth word touches a segment of 32 bytes with each lane. */
TEST(a_profile_counts_each_launch_alone)
{
    heddle_machine *machine = OPEN("warp32", .mode = HEDDLE_PROFILE);
    heddle_program *program =
        compile(machine, "kernel void k(global int *a, int n) { a[get_global_id(0) * n] = 0; }");
    uint32_t a = counting_buffer(machine, 256);
    for (int32_t stride = 8; stride; stride /= 8) {
        OK(LAUNCH(program, "k", {32}, ARGUMENTS(VALUE(a), VALUE(stride))));
        assert_int_equal(counter(machine, "global_store_segments"), 4 * stride);
        assert_int_equal(counter(machine, "excess_segments"), 4 * stride - 4);
        assert_true(counter(machine, "cycles") >= counter(machine, "warp_instructions"));
    }
    const char *json;
    OK(heddle_get_report(machine, &json));
    assert_non_null(strstr(json, "{\"format\": 1,\n \"launches\": [\n  {\"kernel\": \"k\""));
    assert_non_null(strstr(json, "\"global_store_segments\": 4,"));
    assert_non_null(strstr(json, "\"verdict\""));
    heddle_close(machine);
}

struct worker {
    heddle_machine *machine;
    heddle_program *program;
    uint32_t buffer;
    int32_t step;
    heddle_error *error;
};

enum { ROUNDS = 200, ITEMS = 4096 };

static void *work(void *context)
{
    struct worker *w = context;
    for (int round = 0; round < ROUNDS && !w->error; round++)
        w->error = LAUNCH(w->program, "add", {ITEMS}, ARGUMENTS(VALUE(w->buffer), VALUE(w->step)));
    return NULL;
}

TEST(two_machines_run_at_once)
{
    struct worker workers[] = {{OPEN(.set = "lanes=4", .threads = 2), .step = 1},
                               {OPEN(.set = "lanes=32", .threads = 2), .step = -3}};
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) {
        workers[i].program = compile(workers[i].machine, ADD);
        workers[i].buffer = counting_buffer(workers[i].machine, ITEMS);
    }
    for (int i = 0; i < 2; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    for (int i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL);
        OK(workers[i].error);
        assert_int_equal(int_at(workers[i].machine, workers[i].buffer, ITEMS - 1),
                         ITEMS - 1 + ROUNDS * workers[i].step);
    }
    assert_int_equal(counter(workers[0].machine, "warp_instructions"),
                     8 * counter(workers[1].machine, "warp_instructions"));
    heddle_close(workers[0].machine);
    heddle_close(workers[1].machine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_options_are_refused),
        cmocka_unit_test(the_environment_is_not_read),
        cmocka_unit_test(keys_can_be_read),
        cmocka_unit_test(copies_stay_within_a_buffer),
        cmocka_unit_test(a_kernel_runs_on_every_kind_of_machine),
        cmocka_unit_test(a_build_gives_its_log),
        cmocka_unit_test(a_refused_launch_changes_nothing),
        cmocka_unit_test(a_fault_is_a_value_and_the_machine_goes_on),
        cmocka_unit_test(check_gives_findings_for_each_launch),
        cmocka_unit_test(a_profile_counts_each_launch_alone),
        cmocka_unit_test(two_machines_run_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
