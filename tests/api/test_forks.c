#include "support.h"

#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

/* The child ends with the status 0 if the condition holds for it. */
#define ASSERT_IN_CHILD(condition)   \
    do {                             \
        pid_t child = fork();        \
        if (child == 0) {            \
            alarm(60);               \
            _exit(!(condition));     \
        }                            \
        int status = -1;             \
        waitpid(child, &status, 0);  \
        assert_int_equal(status, 0); \
    } while (0)

TEST(forked_child_can_launch)
{
    cl_kernel kernel = kernel_of(ADD_ONE);
    cl_mem buffer = counting_buffer(1024);
    for (int i = 0; i < 100; i++) {
        OK(launch(queue, kernel, buffer, 1024, NULL));
        OK(clFinish(queue));
        ASSERT_IN_CHILD(!launch(queue, kernel, buffer, 1024, NULL) &&
                        int_at(buffer, 1023) == 1025 + i);
    }
    OK(clReleaseMemObject(buffer));
    OK(clReleaseKernel(kernel));
}

static sem_t has_come, may_go;

static void CL_CALLBACK linger(cl_event event, cl_int status, void *unused)
{
    (void)event, (void)status, (void)unused;
    sem_post(&has_come);
    sem_wait(&may_go);
}

/* Returns once the device's thread is in the callback of a launch that has come to that status. */
static cl_event hold_device_at(cl_int status, cl_kernel kernel, cl_mem buffer)
{
    sem_init(&has_come, 0, 0);
    sem_init(&may_go, 0, 0);
    cl_event gate = MADE(clCreateUserEvent, context), event;
    OK(clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL));
    OK(launch(queue, kernel, buffer, 1, &event));
    OK(clSetEventCallback(event, status, linger, NULL));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clReleaseEvent(gate));
    sem_wait(&has_come);
    return event;
}

static void let_device_go(cl_event event, cl_kernel kernel, cl_mem buffer)
{
    sem_post(&may_go);
    OK(clWaitForEvents(1, &event));
    assert_int_equal(int_at(buffer, 0), 1);
    OK(clReleaseEvent(event));
    OK(clReleaseMemObject(buffer));
    OK(clReleaseKernel(kernel));
}

TEST(child_does_not_wait_for_a_callback_in_its_parent)
{
    cl_kernel kernel = kernel_of(ADD_ONE);
    cl_mem buffer = counting_buffer(1);
    cl_event event = hold_device_at(CL_COMPLETE, kernel, buffer);
    ASSERT_IN_CHILD(!clWaitForEvents(1, &event) && !launch(queue, kernel, buffer, 1, NULL) &&
                    !clFinish(queue) && int_at(buffer, 0) == 2 && !clReleaseCommandQueue(queue));
    let_device_go(event, kernel, buffer);
}

TEST(child_of_a_busy_device_gets_errors_and_does_not_hang)
{
    cl_kernel kernel = kernel_of(ADD_ONE);
    cl_mem buffer = counting_buffer(1);
    cl_event event = hold_device_at(CL_RUNNING, kernel, buffer);
    ASSERT_IN_CHILD(clFinish(queue) == CL_OUT_OF_RESOURCES &&
                    status_of(event) == CL_OUT_OF_RESOURCES &&
                    !launch(queue, kernel, buffer, 1, NULL) &&
                    clFinish(queue) == CL_OUT_OF_RESOURCES && !clReleaseCommandQueue(queue));
    let_device_go(event, kernel, buffer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forked_child_can_launch),
        cmocka_unit_test(child_does_not_wait_for_a_callback_in_its_parent),
        cmocka_unit_test(child_of_a_busy_device_gets_errors_and_does_not_hang),
    };
    return RUN_TESTS(tests);
}
