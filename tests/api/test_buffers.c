#include "support.h"

TEST(bad_buffers_are_refused)
{
    char host[4];
    REFUSED(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, 0, 0, NULL);
    REFUSED(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, 0, (size_t)1 << 32, NULL);
    REFUSED(CL_INVALID_HOST_PTR, clCreateBuffer, context, 0, 4, host);
    REFUSED(CL_INVALID_HOST_PTR, clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 4, NULL);
    REFUSED(CL_INVALID_VALUE, clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4,
            NULL);
    REFUSED(CL_INVALID_CONTEXT, clCreateBuffer, (cl_context)queue, 0, 4, NULL);
}

TEST(memory_runs_out_and_comes_back)
{
    cl_ulong most;
    OK(clGetDeviceInfo(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof most, &most, NULL));
    for (int round = 0; round < 3; round++) {
        cl_mem halves[] = {MADE(clCreateBuffer, context, 0, most, NULL),
                           MADE(clCreateBuffer, context, 0, most, NULL)};
        REFUSED(CL_MEM_OBJECT_ALLOCATION_FAILURE, clCreateBuffer, context, 0, most, NULL);
        assert_int_equal(int_at(halves[1], most / 4 - 1), 0);
        OK(clReleaseMemObject(halves[0]));
        OK(clReleaseMemObject(halves[1]));
    }
}

TEST(small_buffers_do_not_split_up_the_room_for_large_ones)
{
    cl_mem small[40];
    size_t size = 16 << 20;
    for (size_t i = 0; i < COUNT_OF(small); i++, size += size / 9) {
        cl_mem large = MADE(clCreateBuffer, context, 0, size, NULL);
        small[i] = counting_buffer(1);
        OK(clReleaseMemObject(large));
    }
    for (size_t i = 0; i < COUNT_OF(small); i++)
        OK(clReleaseMemObject(small[i]));
}

TEST(sub_buffer_shares_its_parents_memory)
{
    cl_mem parent = counting_buffer(128);
    cl_kernel kernel = kernel_of(ADD_ONE);
    const cl_buffer_create_type type = CL_BUFFER_CREATE_TYPE_REGION;
    REFUSED(CL_MISALIGNED_SUB_BUFFER_OFFSET, clCreateSubBuffer, parent, 0, type,
            &(cl_buffer_region){4, 4});
    REFUSED(CL_INVALID_VALUE, clCreateSubBuffer, parent, 0, type,
            &(cl_buffer_region){128, SIZE_MAX - 64});

    cl_mem part = MADE(clCreateSubBuffer, parent, 0, type, &(cl_buffer_region){128, 16});
    OK(launch(queue, kernel, part, 4, NULL));
    assert_int_equal(int_at(parent, 31), 31);
    assert_int_equal(int_at(parent, 32), 33);
    EXPECT(CL_MEM_COPY_OVERLAP, clEnqueueCopyBuffer(queue, parent, part, 124, 0, 8, NO_EVENTS));
    OK(clReleaseMemObject(parent));
    assert_int_equal(int_at(part, 3), 36);
    OK(clReleaseMemObject(part));
    OK(clReleaseKernel(kernel));
}

TEST(host_pointer_is_what_mapping_gives)
{
    cl_int host[4] = {10, 20, 30, 40};
    cl_mem buffer = MADE(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, sizeof host, host);
    cl_kernel kernel = kernel_of(ADD_ONE);
    OK(launch(queue, kernel, buffer, 4, NULL));
    cl_int *mapped = MADE(clEnqueueMapBuffer, queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 8,
                          8, NO_EVENTS);
    assert_ptr_equal(mapped, &host[2]);
    assert_int_equal(mapped[0], 31);
    mapped[1] = 99;
    OK(clEnqueueUnmapMemObject(queue, buffer, mapped, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, clEnqueueUnmapMemObject(queue, buffer, mapped, NO_EVENTS));
    OK(launch(queue, kernel, buffer, 4, NULL));
    assert_int_equal(int_at(buffer, 3), 100);
    OK(clReleaseMemObject(buffer));
    OK(clReleaseKernel(kernel));
}

TEST(host_access_flags_hold)
{
    cl_int value = 0;
    cl_mem buffer = MADE(clCreateBuffer, context, CL_MEM_HOST_READ_ONLY, 4, NULL);
    EXPECT(CL_INVALID_OPERATION,
           clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 4, &value, NO_EVENTS));
    REFUSED(CL_INVALID_OPERATION, clEnqueueMapBuffer, queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, 4,
            NO_EVENTS);
    OK(clReleaseMemObject(buffer));
}

TEST(fill_and_copy)
{
    cl_mem buffer = counting_buffer(16);
    cl_int pattern[] = {-1, -2};
    OK(clEnqueueFillBuffer(queue, buffer, pattern, sizeof pattern, 8, 16, NO_EVENTS));
    pattern[0] = 0; /* the queue has its own copy */
    OK(clEnqueueCopyBuffer(queue, buffer, buffer, 16, 48, 12, NO_EVENTS));
    const cl_int expected[] = {0, 1, -1, -2, -1, -2, 6, 7, 8, 9, 10, 11, -1, -2, 6, 15};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_int_equal(int_at(buffer, i), expected[i]);

    EXPECT(CL_INVALID_VALUE, clEnqueueFillBuffer(queue, buffer, pattern, 8, 4, 8, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, clEnqueueCopyBuffer(queue, buffer, buffer, 0, 60, 8, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE,
           clEnqueueReadBuffer(queue, buffer, CL_TRUE, SIZE_MAX, 2, pattern, NO_EVENTS));
    OK(clReleaseMemObject(buffer));
}

/* The buffer is a cube of 4 x 4 x 4 ints. */
TEST(rectangles)
{
    cl_mem cube = counting_buffer(64);
    const size_t zero[] = {0, 0, 0}, inner[] = {4, 1, 1}, right[] = {8, 0, 0}, box[] = {8, 2, 2};
    cl_int host[8];
    OK(clEnqueueReadBufferRect(queue, cube, CL_TRUE, inner, zero, box, 16, 64, 0, 0, host,
                               NO_EVENTS));
    assert_memory_equal(host, ((cl_int[]){21, 22, 25, 26, 37, 38, 41, 42}), sizeof host);

    OK(clEnqueueWriteBufferRect(queue, cube, CL_TRUE, zero, zero, box, 16, 64, 0, 0, host,
                                NO_EVENTS));
    /* The rows of these two boxes alternate in memory, and do not overlap. */
    OK(clEnqueueCopyBufferRect(queue, cube, cube, zero, right, box, 16, 64, 16, 64, NO_EVENTS));
    assert_int_equal(int_at(cube, 23), 42);
    assert_int_equal(int_at(cube, 24), 24);

    EXPECT(CL_MEM_COPY_OVERLAP,
           clEnqueueCopyBufferRect(queue, cube, cube, zero, inner, box, 16, 64, 16, 64, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, clEnqueueReadBufferRect(queue, cube, CL_TRUE, inner, zero, box,
                                                     (size_t)1 << 63, 0, 0, 0, host, NO_EVENTS));
    OK(clReleaseMemObject(cube));
}

static void CL_CALLBACK append_one(cl_mem buffer, void *digits)
{
    (void)buffer;
    *(int *)digits = *(int *)digits * 10 + 1;
}

static void CL_CALLBACK append_two(cl_mem buffer, void *digits)
{
    (void)buffer;
    *(int *)digits = *(int *)digits * 10 + 2;
}

TEST(destructors_run_last_first_once_the_buffer_is_idle)
{
    int digits = 0;
    cl_mem buffer = counting_buffer(1);
    OK(clSetMemObjectDestructorCallback(buffer, append_one, &digits));
    OK(clSetMemObjectDestructorCallback(buffer, append_two, &digits));
    cl_event gate = MADE(clCreateUserEvent, context);
    OK(clEnqueueFillBuffer(queue, buffer, "x", 1, 0, 4, 1, &gate, NULL));
    OK(clReleaseMemObject(buffer));
    assert_int_equal(digits, 0);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
    assert_int_equal(digits, 21);
    OK(clReleaseEvent(gate));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_buffers_are_refused),
        cmocka_unit_test(memory_runs_out_and_comes_back),
        cmocka_unit_test(small_buffers_do_not_split_up_the_room_for_large_ones),
        cmocka_unit_test(sub_buffer_shares_its_parents_memory),
        cmocka_unit_test(host_pointer_is_what_mapping_gives),
        cmocka_unit_test(host_access_flags_hold),
        cmocka_unit_test(fill_and_copy),
        cmocka_unit_test(rectangles),
        cmocka_unit_test(destructors_run_last_first_once_the_buffer_is_idle),
    };
    return RUN_TESTS(tests);
}
