#include "support.h"

#include <semaphore.h>

static cl_event fill_after(cl_command_queue on, cl_mem buffer, cl_int value, cl_event gate)
{
    cl_event event;
    OK(clEnqueueFillBuffer(on, buffer, &value, 4, 0, 4, gate != NULL, gate ? &gate : NULL, &event));
    return event;
}

static void release_events(const cl_event *events)
{
    for (; *events; events++)
        OK(clReleaseEvent(*events));
}

TEST(in_order_queue_waits_behind_a_user_event)
{
    cl_mem buffer = counting_buffer(1);
    cl_event gate = MADE(clCreateUserEvent, context);
    cl_event first = fill_after(queue, buffer, 1, gate),
             second = fill_after(queue, buffer, 2, NULL);
    OK(clFlush(queue));
    assert_true(status_of(second) > CL_RUNNING);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT(CL_INVALID_OPERATION, clSetUserEventStatus(gate, CL_COMPLETE));
    assert_int_equal(int_at(buffer, 0), 2);

    cl_ulong last = 0, time;
    for (cl_uint name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_END; name++) {
        OK(clGetEventProfilingInfo(first, name, sizeof time, &time, NULL));
        assert_true(time > 0 && time >= last);
        last = time;
    }
    release_events((cl_event[]){gate, first, second, NULL});
    OK(clReleaseMemObject(buffer));
}

TEST(out_of_order_queue_overtakes_until_a_barrier)
{
    cl_command_queue loose =
        MADE(clCreateCommandQueue, context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem buffer = counting_buffer(1);
    cl_event gate = MADE(clCreateUserEvent, context);
    cl_event held = fill_after(loose, buffer, 1, gate), quick = fill_after(loose, buffer, 2, NULL);
    OK(clEnqueueBarrierWithWaitList(loose, NO_EVENTS));
    cl_event last = fill_after(loose, buffer, 3, NULL);
    OK(clWaitForEvents(1, &quick));
    assert_int_equal(int_at(buffer, 0), 2);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(loose));
    assert_int_equal(int_at(buffer, 0), 3);
    release_events((cl_event[]){gate, held, quick, last, NULL});
    OK(clReleaseMemObject(buffer));
    OK(clReleaseCommandQueue(loose));
}

TEST(failure_spreads_through_wait_lists)
{
    cl_mem buffer = counting_buffer(1);
    cl_event gate = MADE(clCreateUserEvent, context), doomed = fill_after(queue, buffer, 1, gate);
    OK(clSetUserEventStatus(gate, -1));
    EXPECT(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, &doomed));
    assert_true(status_of(doomed) < 0);
    assert_int_equal(int_at(buffer, 0), 0);
    release_events((cl_event[]){gate, doomed, NULL});
    OK(clReleaseMemObject(buffer));
}

TEST(last_release_of_a_queue_finishes_what_can_run)
{
    cl_command_queue own = MADE(clCreateCommandQueue, context, device, 0);
    cl_kernel kernel =
        kernel_of("kernel void test(volatile global int *a) { while (++*a < 999999); }");
    cl_mem buffer = counting_buffer(1);
    cl_event gate = MADE(clCreateUserEvent, context), slow;
    OK(launch(own, kernel, buffer, 1, &slow));
    cl_event held = fill_after(own, buffer, 1, gate);
    OK(clReleaseCommandQueue(own));
    EXPECT(CL_COMPLETE, status_of(slow));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clWaitForEvents(1, &held));
    release_events((cl_event[]){gate, slow, held, NULL});
    OK(clReleaseMemObject(buffer));
    OK(clReleaseKernel(kernel));
}

static void CL_CALLBACK post(cl_event event, cl_int status, void *semaphore)
{
    if (status == CL_COMPLETE && status_of(event) == CL_COMPLETE)
        sem_post(semaphore);
}

TEST(callback_comes_without_a_wait_and_after_the_fact)
{
    sem_t called;
    sem_init(&called, 0, 0);
    cl_event gate = MADE(clCreateUserEvent, context), marker;
    OK(clEnqueueMarkerWithWaitList(queue, 1, &gate, &marker));
    OK(clSetEventCallback(marker, CL_COMPLETE, post, &called));
    assert_int_equal(sem_trywait(&called), -1);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    sem_wait(&called);
    OK(clSetEventCallback(marker, CL_COMPLETE, post, &called));
    sem_wait(&called);
    release_events((cl_event[]){gate, marker, NULL});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_order_queue_waits_behind_a_user_event),
        cmocka_unit_test(out_of_order_queue_overtakes_until_a_barrier),
        cmocka_unit_test(failure_spreads_through_wait_lists),
        cmocka_unit_test(last_release_of_a_queue_finishes_what_can_run),
        cmocka_unit_test(callback_comes_without_a_wait_and_after_the_fact),
    };
    return RUN_TESTS(tests);
}
