/* The API of events. */
#include "api/opencl/command.h"

cl_event clCreateUserEvent(cl_context context, cl_int *error_out)
{
    NOTE_CALL();
    if (check_handle(context, TYPE_CONTEXT, "context"))
        return conclude(NULL, CL_INVALID_CONTEXT, error_out);
    cl_event event = event_create(context, NULL, CL_COMMAND_USER);
    return conclude(event, event ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, error_out);
}

cl_int clSetUserEventStatus(cl_event event, cl_int status)
{
    NOTE_CALL();
    TRY(check_handle(event, TYPE_EVENT, "event"));
    if (event->queue)
        return REFUSE(CL_INVALID_EVENT, "event is no user event");
    if (status > CL_COMPLETE)
        return REFUSE(CL_INVALID_VALUE, "execution_status is %d, and not CL_COMPLETE or negative",
                      status);
    return user_event_end(event, status)
               ? CL_SUCCESS
               : REFUSE(CL_INVALID_OPERATION, "event has its status already");
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events)
{
    NOTE_CALL();
    if (!count || !events)
        return REFUSE(CL_INVALID_VALUE, "event_list is empty");
    for (cl_uint i = 0; i < count; i++) {
        TRY(check_handle(events[i], TYPE_EVENT, "an entry of event_list"));
        if (events[i]->context != events[0]->context)
            return REFUSE(CL_INVALID_CONTEXT,
                          "event_list[%u] belongs to another context than the first", i);
    }
    /* A callback may release any of them meanwhile. */
    for (cl_uint i = 0; i < count; i++)
        hold(events[i]);
    cl_int first_error = CL_SUCCESS;
    for (cl_uint i = 0; i < count; i++) {
        cl_int error = event_wait(events[i]);
        first_error = first_error ? first_error : error;
        drop(events[i]);
    }
    return first_error;
}

cl_int clSetEventCallback(cl_event event, cl_int status, event_callback *notify, void *user_data)
{
    NOTE_CALL();
    TRY(check_handle(event, TYPE_EVENT, "event"));
    if (!notify || (status != CL_SUBMITTED && status != CL_RUNNING && status != CL_COMPLETE))
        return REFUSE(CL_INVALID_VALUE, "%s",
                      notify ? "command_exec_callback_type is no status to wait for"
                             : "pfn_notify is NULL");
    return event_subscribe(event, (struct subscription){status, notify, user_data});
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t room, void *value, size_t *size)
{
    NOTE_CALL();
    struct query query = {name, room, value, size};
    TRY(check_handle(event, TYPE_EVENT, "event"));
    switch (name) {
    case CL_EVENT_COMMAND_QUEUE: return ANSWER(query, cl_command_queue, event->queue);
    case CL_EVENT_CONTEXT: return ANSWER(query, cl_context, event->context);
    case CL_EVENT_COMMAND_TYPE: return ANSWER(query, cl_command_type, event->type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS: {
        cl_int status = event_observe(event);
        return ANSWER(query, cl_int, status);
    }
    case CL_EVENT_REFERENCE_COUNT: return ANSWER(query, cl_uint, event->object.references);
    default: return decline_query(name);
    }
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t room, void *value,
                               size_t *size)
{
    NOTE_CALL();
    TRY(check_handle(event, TYPE_EVENT, "event"));
    if (!event->queue || !(event->queue->properties & CL_QUEUE_PROFILING_ENABLE) ||
        event_observe(event) != CL_COMPLETE)
        return DECLINE(CL_PROFILING_INFO_NOT_AVAILABLE, "event %s",
                       event->status != CL_COMPLETE
                           ? "is not complete"
                           : "has no queue with CL_QUEUE_PROFILING_ENABLE");
    if (name < CL_PROFILING_COMMAND_QUEUED || name > CL_PROFILING_COMMAND_COMPLETE)
        return decline_query(name);
    return ANSWER(((struct query){name, room, value, size}), cl_ulong,
                  event->times[MIN(name - CL_PROFILING_COMMAND_QUEUED, TIME_ENDED)]);
}
