/* The API of events. */
#include "doors/opencl/command.h"

cl_event clCreateUserEvent(cl_context context, cl_int *error_out)
{
    if (!is_a(context, TYPE_CONTEXT))
        return conclude(NULL, CL_INVALID_CONTEXT, error_out);
    cl_event event = event_create(context, NULL, CL_COMMAND_USER);
    return conclude(event, event ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, error_out);
}

cl_int clSetUserEventStatus(cl_event event, cl_int status)
{
    if (!is_a(event, TYPE_EVENT) || event->queue)
        return CL_INVALID_EVENT;
    if (status > CL_COMPLETE)
        return CL_INVALID_VALUE;
    return user_event_end(event, status) ? CL_SUCCESS : CL_INVALID_OPERATION;
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events)
{
    if (!count || !events)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < count; i++) {
        if (!is_a(events[i], TYPE_EVENT))
            return CL_INVALID_EVENT;
        if (events[i]->context != events[0]->context)
            return CL_INVALID_CONTEXT;
    }
    /* A callback may release any of them meanwhile. */
    for (cl_uint i = 0; i < count; i++)
        hold(events[i]);
    bool failed = false;
    for (cl_uint i = 0; i < count; i++) {
        failed |= event_wait(events[i]) < 0;
        drop(events[i]);
    }
    return failed ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS;
}

cl_int clSetEventCallback(cl_event event, cl_int status, event_callback *notify, void *user_data)
{
    if (!is_a(event, TYPE_EVENT))
        return CL_INVALID_EVENT;
    if (!notify || (status != CL_SUBMITTED && status != CL_RUNNING && status != CL_COMPLETE))
        return CL_INVALID_VALUE;
    return event_subscribe(event, (struct subscription){status, notify, user_data});
}

cl_int clRetainEvent(cl_event event)
{
    return object_retain(event, TYPE_EVENT, CL_INVALID_EVENT);
}

cl_int clReleaseEvent(cl_event event)
{
    return object_release(event, TYPE_EVENT, CL_INVALID_EVENT);
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t room, void *value, size_t *size)
{
    struct query query = {room, value, size};
    if (!is_a(event, TYPE_EVENT))
        return CL_INVALID_EVENT;
    switch (name) {
    case CL_EVENT_COMMAND_QUEUE: return ANSWER(query, cl_command_queue, event->queue);
    case CL_EVENT_CONTEXT: return ANSWER(query, cl_context, event->context);
    case CL_EVENT_COMMAND_TYPE: return ANSWER(query, cl_command_type, event->type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS: return ANSWER(query, cl_int, event->status);
    case CL_EVENT_REFERENCE_COUNT: return ANSWER(query, cl_uint, event->object.references);
    default: return CL_INVALID_VALUE;
    }
}

/* These are the host's times, not the simulated device's. */
cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t room, void *value,
                               size_t *size)
{
    if (!is_a(event, TYPE_EVENT))
        return CL_INVALID_EVENT;
    if (!event->queue || !(event->queue->properties & CL_QUEUE_PROFILING_ENABLE) ||
        event->status != CL_COMPLETE)
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    if (name < CL_PROFILING_COMMAND_QUEUED || name > CL_PROFILING_COMMAND_END)
        return CL_INVALID_VALUE;
    return ANSWER(((struct query){room, value, size}), cl_ulong,
                  event->times[name - CL_PROFILING_COMMAND_QUEUED]);
}
