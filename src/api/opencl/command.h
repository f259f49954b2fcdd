/* Queues, events, and the order in which commands run.
 *
 * A command is an event with something to do. It becomes ready when the events before it have
 * ended, and ready commands run one at a time: on a thread of the device's own, or on a host thread
 * that would otherwise wait for them. The thread that runs a command also makes its callbacks. */
#pragma once

#include "api/opencl/check_hazards.h"
#include "api/opencl/context.h"

#define QUEUE_PROPERTIES (CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE)

/* Members that change are guarded by a lock in command.c. */
struct _cl_command_queue {
    struct object object;
    cl_context context;
    cl_command_queue_properties properties;

    cl_queue_properties list[3]; /* as given, if `list_size` is not 0 */
    size_t list_size;
    cl_command_queue next_busy; /* among the queues that have commands */
    cl_event oldest, newest;    /* the commands that have not settled */
    cl_event last_barrier;      /* if it is among them */
    cl_int unreported_error;    /* of a failed launch, for the next call that waits on the queue */
    /* Under `check`: its commands that have ended, and its barriers, with all before them. */
    struct command_set *ended, *fenced;
};

/* The work of a command. Particular commands begin with this, and come from malloc. `run` makes no
 * callback. */
struct action {
    cl_int (*run)(struct action *action);
    void (*release)(struct action *action); /* what it holds, whether it ran or not; may be NULL */
    const char *kernel;                     /* its name, if this is a launch */
    /* Under `check`, at the call, once it has its order. May be NULL. */
    void (*announce)(struct action *action, bool blocks);
    const struct order *order;
};

typedef void CL_CALLBACK event_callback(cl_event event, cl_int status, void *user_data);

struct subscription {
    cl_int status;
    event_callback *notify;
    void *user_data;
};

struct dependent {
    cl_event event;
    bool shares_failure; /* it named us in its wait list, and does not merely come after us */
};

enum { TIME_QUEUED, TIME_SUBMITTED, TIME_STARTED, TIME_ENDED, TIME_COUNT };

struct _cl_event {
    struct object object;
    cl_context context;
    cl_command_queue queue; /* NULL for a user event */
    cl_command_type type;
    struct action *action; /* may be NULL */
    const char *call;      /* that enqueued it */
    struct order order;

    atomic_int status;
    uint64_t created;           /* by now() */
    cl_ulong times[TIME_COUNT]; /* by the device's clock */
    ARRAY(struct subscription) subscriptions;
    ARRAY(struct dependent) dependents;
    unsigned blockers, waiters;
    bool follows_all;        /* that came before it in a queue that is out of order */
    bool is_doomed;          /* an event in its wait list has failed */
    bool has_settled;        /* it has ended, and its callbacks have returned */
    pthread_t ending_thread; /* or running it */
    unsigned ending_forks;   /* tells the process in which it has ended */
    cl_event older, newer, next_ready;
};

/* The arguments that every clEnqueue call has. */
struct enqueue {
    cl_command_queue queue;
    cl_command_type type;
    cl_uint wait_count;
    const cl_event *wait_list;
    cl_event *event_out;
    bool blocks;
};

/* A queue that was released is gone with its last command, though its events still hold it. */
cl_int check_queue(cl_command_queue queue);
/* The queue and the wait list. */
cl_int check_enqueue(const struct enqueue *args);

/* The arguments have been checked. Takes over the action, even on failure. */
cl_int enqueue_submit(const struct enqueue *args, struct action *action);

cl_event event_create(cl_context context, cl_command_queue queue, cl_command_type type);
/* Returns what clWaitForEvents does. */
cl_int event_wait(cl_event event);
/* Its status, of which the host now knows. */
cl_int event_observe(cl_event event);
cl_int event_subscribe(cl_event event, struct subscription subscription);
/* False if it has ended already. */
bool user_event_end(cl_event event, cl_int status);

cl_int queue_finish(cl_command_queue queue);
/* The same for all of its queues, which keep their errors. */
cl_int context_finish(cl_context context);
/* Sees to it that the commands run which need nothing more from the host or from other queues.
 * Hosts do not expect the call to block, so it never depends on a callback's return. */
void queue_drain(cl_command_queue queue);
