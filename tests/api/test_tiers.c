#include "support.h"

#include "base/file.h"

#include <pthread.h>
#include <stdatomic.h>

enum { ITEMS = 1024, STEPS = 2000 };

#define SPIN                                                           \
    "kernel void test(global uint *a) { uint x = a[get_global_id(0)];" \
    "for (int i = 0; i < 2000; i++) x = (x ^ x >> 3) * 5 + i; a[get_global_id(0)] = x; }"

static cl_uint spin(cl_uint x)
{
    for (cl_uint i = 0; i < STEPS; i++)
        x = (x ^ x >> 3) * 5 + i;
    return x;
}

/* That is the only code that belongs to no file. */
static bool has_native_code(void)
{
    struct bytes maps = {0};
    assert_true(file_read("/proc/self/maps", &maps));
    bool is_found = false;
    for (char *rest = maps.data, *line; !is_found && (line = strsep(&rest, "\n"));)
        is_found = strstr(line, " r-xp ") && !strpbrk(line, "/[");
    bytes_free(&maps);
    return is_found;
}

static atomic_bool is_over;

/* Each program is hot enough to look for the code, and then lets go of it. */
static void *come_and_go(void *unused)
{
    cl_command_queue own = MADE(clCreateCommandQueue, context, device, 0);
    cl_mem buffer = counting_buffer(ITEMS);
    while (!is_over) {
        cl_kernel kernel = kernel_of(SPIN);
        for (int i = 0; i < 2; i++)
            OK(launch(own, kernel, buffer, ITEMS, NULL));
        OK(clFinish(own));
        OK(clReleaseKernel(kernel));
    }
    OK(clReleaseMemObject(buffer));
    OK(clReleaseCommandQueue(own));
    return unused;
}

TEST(native_code_arrives_while_programs_that_share_it_come_and_go)
{
    cl_kernel kernel = kernel_of(SPIN);
    cl_mem buffer = counting_buffer(ITEMS);
    pthread_t other;
    assert_false(has_native_code());
    assert_int_equal(pthread_create(&other, NULL, come_and_go, NULL), 0);
    cl_uint expected = ITEMS - 1;
    for (int more = 5; more > 0; more -= has_native_code()) {
        OK(launch(queue, kernel, buffer, ITEMS, NULL));
        expected = spin(expected);
        assert_int_equal((cl_uint)int_at(buffer, ITEMS - 1), expected);
    }
    is_over = true;
    pthread_join(other, NULL);
    OK(clReleaseMemObject(buffer));
    OK(clReleaseKernel(kernel));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(native_code_arrives_while_programs_that_share_it_come_and_go)};
    return RUN_TESTS(tests);
}
