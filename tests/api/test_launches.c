#include "support.h"

#include <fenv.h>

static cl_int enqueue(cl_kernel kernel, size_t global, size_t local)
{
    return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, NO_EVENTS);
}

TEST(bad_arguments_and_ranges_are_refused)
{
    cl_kernel kernel = kernel_of("kernel void test(global int *a, local int *b, int n) {}");
    EXPECT(CL_INVALID_ARG_INDEX, clSetKernelArg(kernel, 3, 4, "four"));
    EXPECT(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 2, 2, "four"));
    EXPECT(CL_INVALID_ARG_VALUE, clSetKernelArg(kernel, 1, 4, "four"));
    EXPECT(CL_INVALID_MEM_OBJECT, clSetKernelArg(kernel, 0, sizeof(cl_mem), "8 bytes"));
    OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), NULL));
    OK(clSetKernelArg(kernel, 1, 1 << 20, NULL));
    EXPECT(CL_INVALID_KERNEL_ARGS, enqueue(kernel, 8, 8));
    OK(clSetKernelArg(kernel, 2, 4, "four"));
    EXPECT(CL_OUT_OF_RESOURCES, enqueue(kernel, 8, 8));
    OK(clSetKernelArg(kernel, 1, 4, NULL));
    EXPECT(CL_INVALID_WORK_GROUP_SIZE, enqueue(kernel, 8, 3));
    EXPECT(CL_INVALID_WORK_GROUP_SIZE, enqueue(kernel, 2048, 2048));
    EXPECT(CL_INVALID_GLOBAL_WORK_SIZE, enqueue(kernel, (size_t)1 << 32, 1));
    OK(enqueue(kernel, 1024, 1024));
    OK(clFinish(queue));
    OK(clReleaseKernel(kernel));
}

TEST(launch_keeps_its_arguments_and_offset)
{
    cl_kernel kernel =
        kernel_of("kernel void test(global int *a, char c, long3 v)"
                  "{ a[get_global_id(0)] = c + v.z + get_global_offset(0) + get_local_size(5); }");
    cl_mem buffer = counting_buffer(8);
    cl_event gate = MADE(clCreateUserEvent, context);
    OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    OK(clSetKernelArg(kernel, 1, 1, &(cl_char){-30}));
    OK(clSetKernelArg(kernel, 2, sizeof(cl_long3), &(cl_long3){{0, 0, 100}}));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, &(size_t){5}, &(size_t){2}, NULL, 1, &gate, NULL));
    OK(clSetKernelArg(kernel, 1, 1, &(cl_char){0}));
    OK(clReleaseKernel(kernel));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    const cl_int expected[] = {0, 1, 2, 3, 4, 76, 76, 7};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_int_equal(int_at(buffer, i), expected[i]);
    OK(clReleaseEvent(gate));
    OK(clReleaseMemObject(buffer));
}

TEST(wild_access_fails_one_launch_and_nothing_else)
{
    cl_kernel wild =
        kernel_of("kernel void test(global int *a) { a[get_global_id(0) << 12] = 7; }");
    cl_kernel tame = kernel_of(ADD_ONE);
    cl_mem target = counting_buffer(4), bystander = counting_buffer(4);
    cl_event event;
    OK(launch(queue, wild, target, 64, &event));
    EXPECT(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, &event));
    EXPECT(CL_OUT_OF_RESOURCES, status_of(event));
    /* A program that never looks at events learns of it too. */
    OK(launch(queue, wild, target, 64, NULL));
    EXPECT(CL_OUT_OF_RESOURCES, clFinish(queue));

    OK(launch(queue, tame, bystander, 4, NULL));
    assert_int_equal(int_at(bystander, 0), 1);
    OK(clReleaseEvent(event));
    OK(clReleaseMemObject(target));
    OK(clReleaseMemObject(bystander));
    OK(clReleaseKernel(wild));
    OK(clReleaseKernel(tame));
}

TEST(hosts_floating_point_mode_neither_matters_nor_changes)
{
    cl_kernel kernel =
        kernel_of("kernel void test(global int *a)"
                  "{ a[0] = as_int(a[1] + 0x1p-30f); a[2] = as_int(1.f / (a[1] - 1)); }");
    cl_mem buffer = counting_buffer(3);
    fesetround(FE_UPWARD);
    feclearexcept(FE_ALL_EXCEPT);
    OK(launch(queue, kernel, buffer, 1, NULL));
    assert_int_equal(int_at(buffer, 0), 0x3f800000);
    assert_int_equal(fegetround(), FE_UPWARD);
    assert_int_equal(fetestexcept(FE_DIVBYZERO), 0);
    fesetround(FE_TONEAREST);
    OK(clReleaseMemObject(buffer));
    OK(clReleaseKernel(kernel));
}

TEST(sub_groups_are_warps)
{
    enum { LARGEST = 0x2033, COUNT = 0x2034 }; /* OpenCL 1.2's header lacks the names */
    cl_int (*ask)(cl_kernel, cl_device_id, cl_uint, size_t, const void *, size_t, void *, size_t *);
    cl_platform_id platform;
    OK(clGetPlatformIDs(1, &platform, NULL));
    *(void **)&ask =
        clGetExtensionFunctionAddressForPlatform(platform, "clGetKernelSubGroupInfoKHR");
    assert_non_null(ask);
    cl_kernel kernel = kernel_of(ADD_ONE);
    size_t group[] = {10, 7}, answer;
    OK(ask(kernel, device, LARGEST, sizeof group, group, sizeof answer, &answer, NULL));
    assert_int_equal(answer, 32);
    OK(ask(kernel, NULL, COUNT, sizeof group, group, sizeof answer, &answer, NULL));
    assert_int_equal(answer, 3);
    EXPECT(CL_INVALID_VALUE, ask(kernel, device, COUNT, 3, group, sizeof answer, &answer, NULL));
    OK(clReleaseKernel(kernel));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_arguments_and_ranges_are_refused),
        cmocka_unit_test(launch_keeps_its_arguments_and_offset),
        cmocka_unit_test(wild_access_fails_one_launch_and_nothing_else),
        cmocka_unit_test(hosts_floating_point_mode_neither_matters_nor_changes),
        cmocka_unit_test(sub_groups_are_warps),
    };
    return RUN_TESTS(tests);
}
