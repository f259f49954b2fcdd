#include "api/opencl/command.h"

#include "api/opencl/device_clock.h"

#include <stdio.h>

static struct {
    pthread_mutex_t lock;
    pthread_cond_t has_work;    /* for the device's thread */
    pthread_cond_t has_changed; /* for host threads that wait */
    cl_event first_ready, last_ready;
    cl_event running;
    cl_command_queue busy_queues;
    atomic_uint_fast64_t work_edges; /* starts and ends of actions, so odd during one */
    uint64_t submitted;              /* commands so far */
    uint64_t nap_end;                /* until then, the device's thread needs no waking */
    uint64_t first_launch;           /* the time at which that was enqueued */
    bool has_thread;
    unsigned forks; /* between the first process and this one */
    bool is_lost;   /* one of those came in the middle of a command */
} schedule = {PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP, PTHREAD_COND_INITIALIZER,
              PTHREAD_COND_INITIALIZER};

/* How many commands this thread is in. If there is one, the host's calls come from a callback. */
static _Thread_local unsigned depth;
/* The queues that those callbacks have released, held until they are drained. */
static _Thread_local ARRAY(cl_command_queue) released;

static void lock(void)
{
    pthread_mutex_lock(&schedule.lock);
}

static void unlock(void)
{
    pthread_mutex_unlock(&schedule.lock);
}

static bool has_ended(cl_event event)
{
    return event->status <= CL_COMPLETE;
}

static void discard(struct action *action)
{
    if (action && action->release)
        action->release(action);
    free(action);
}

static void destroy_event(void *object)
{
    cl_event event = object;
    ARRAY_FREE(event->subscriptions);
    ARRAY_FREE(event->dependents);
    if (!event->queue && !has_ended(event))
        hazards_close_gate(&event->order);
    hazards_clear(&event->order.past);
    drop(event->queue);
    drop(event->context);
}

cl_event event_create(cl_context context, cl_command_queue queue, cl_command_type type)
{
    cl_event event = object_create(TYPE_EVENT, sizeof *event, destroy_event);
    if (!event)
        return NULL;
    event->context = hold(context);
    event->queue = hold(queue);
    event->type = type;
    event->status = CL_SUBMITTED; /* there is nothing to flush */
    event->created = now();
    event->times[TIME_QUEUED] = event->times[TIME_SUBMITTED] = device_clock_read();
    if (!queue)
        hazards_open_gate();
    return event;
}

/* From here to the functions of the header, all run with the lock taken. */

/* Lets go of the lock around each callback. */
static void notify_subscribers(cl_event event)
{
    for (uint32_t i = 0; i < event->subscriptions.count;) {
        struct subscription due = event->subscriptions.at[i];
        cl_int status = event->status;
        if (status > due.status) {
            i++;
            continue;
        }
        ARRAY_REMOVE(event->subscriptions, i);
        if (due.status <= CL_RUNNING)
            hazards_learn(event->order.past);
        unlock();
        due.notify(event, status < 0 ? status : due.status, due.user_data);
        lock();
        i = 0;
    }
}

static void unblock(cl_event command)
{
    if (--command->blockers)
        return;
    *(schedule.first_ready ? &schedule.last_ready->next_ready : &schedule.first_ready) = command;
    schedule.last_ready = command;
}

static void leave_queue(cl_event command)
{
    cl_command_queue queue = command->queue;
    *(command->older ? &command->older->newer : &queue->oldest) = command->newer;
    *(command->newer ? &command->newer->older : &queue->newest) = command->older;
    if (queue->last_barrier == command)
        queue->last_barrier = NULL;
    for (cl_command_queue *link = &schedule.busy_queues; !queue->oldest && *link;
         link = &(*link)->next_busy)
        if (*link == queue) {
            *link = queue->next_busy;
            return;
        }
}

static bool is_in_order(cl_command_queue queue)
{
    return !(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

/* In an in-order queue, every command is one. */
static bool is_barrier(cl_event command)
{
    return is_in_order(command->queue) || command->type == CL_COMMAND_BARRIER;
}

static void end_order(cl_event event)
{
    if (!event->queue) {
        hazards_close_gate(&event->order);
        return;
    }
    hazards_end(&event->order);
    hazards_join(&event->queue->ended, event->order.past);
    if (is_barrier(event))
        hazards_join(&event->queue->fenced, event->order.past);
}

/* Frees the dependents, and makes the callbacks. */
static void end_event(cl_event event, cl_int status)
{
    event->times[TIME_ENDED] = device_clock_end(event->times[TIME_STARTED]);
    event->status = status;
    event->ending_thread = pthread_self();
    event->ending_forks = schedule.forks;
    end_order(event);
    EACH (dependent, event->dependents) {
        hazards_join(&dependent->event->order.past, event->order.past);
        dependent->event->is_doomed |= status < 0 && dependent->shares_failure;
        unblock(dependent->event);
    }
    notify_subscribers(event);
}

/* Frees the waiters. */
static void settle(cl_event event)
{
    event->has_settled = true;
    if (event->queue)
        leave_queue(event);
    if (event->waiters)
        pthread_cond_broadcast(&schedule.has_changed);
}

static bool is_in_my_hands(cl_event event)
{
    return event->status <= CL_RUNNING && pthread_equal(event->ending_thread, pthread_self());
}

/* If so, this is a callback just before or after the command's work, and the device is idle. */
static bool has_device(void)
{
    return schedule.running && pthread_equal(schedule.running->ending_thread, pthread_self());
}

/* The first ready command, of one queue or with NULL of any. NULL while another thread has the
 * device. */
static cl_event take_ready(cl_command_queue queue)
{
    cl_event before = NULL,
             command = schedule.running && !has_device() ? NULL : schedule.first_ready;
    for (; command && queue && command->queue != queue; command = command->next_ready)
        before = command;
    if (!command)
        return NULL;
    *(before ? &before->next_ready : &schedule.first_ready) = command->next_ready;
    if (schedule.last_ready == command)
        schedule.last_ready = before;
    return command;
}

static cl_int refuse_on_lost_device(void)
{
    fputs("heddle: this process was forked while the device was at work, and cannot use it\n",
          stderr);
    return CL_OUT_OF_RESOURCES;
}

static void note_launch(cl_event command, enum launch_stage stage)
{
    if (command->action && command->action->kernel)
        launcher_note_queue(&gpu()->launcher, command->action->kernel, stage);
}

/* A misuse that shows only now is that of the command's own call. */
static cl_int work(cl_event command)
{
    const char *outer_call = current_call;
    current_call = command->call;
    schedule.work_edges++;
    cl_int status = command->action->run(command->action);
    schedule.work_edges++;
    current_call = outer_call;
    return status;
}

static void drain(cl_command_queue queue);

static void drain_released(void)
{
    while (released.count) {
        cl_command_queue queue = released.at[--released.count];
        drain(queue);
        unlock();
        drop(queue);
        lock();
    }
    ARRAY_FREE(released);
}

/* Lets go of the lock meanwhile. */
static void run_command(cl_event command)
{
    cl_event outer = schedule.running;
    depth++;
    schedule.running = command;
    command->ending_thread = pthread_self();
    cl_int status = command->is_doomed ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_COMPLETE;
    if (!command->is_doomed) {
        command->status = CL_RUNNING;
        notify_subscribers(command);
    } else {
        note_launch(command, LAUNCH_CANCELLED);
    }
    unlock();
    command->times[TIME_STARTED] = device_clock_read();
    if (schedule.is_lost)
        status = refuse_on_lost_device();
    else if (command->action && !command->is_doomed)
        status = work(command);
    discard(command->action);
    lock();
    schedule.running = outer;
    if (status < 0 && !command->is_doomed)
        command->queue->unreported_error = status;
    end_event(command, status);
    if (depth == 1)
        drain_released();
    depth--;
    settle(command);
    /* Before any waiter goes on, so that it finds a handle stale once it has released it. */
    if (object_let_go(command)) {
        unlock();
        object_destroy(command);
        lock();
    }
}

/* Waking a thread costs more than a short command, so while commands come it looks for itself. */
static void nap(void)
{
    const struct timespec length = {.tv_nsec = MILLISECOND / 20};
    schedule.nap_end = now() + 4 * (uint64_t)length.tv_nsec;
    unlock();
    nanosleep(&length, NULL);
    lock();
    schedule.nap_end = 0;
}

/* Running short commands while the host is still adding them slows both, so they may gather. */
static bool is_fresh(cl_event command)
{
    return command && now() - command->created < MILLISECOND;
}

/* A host often makes its second queue just after its first launch. If that has not run by then, the
 * checker records its accesses. A host that waits for it runs it itself, and so loses no time. */
static bool may_get_company(cl_event command)
{
    return command && gpu()->settings.checks && command->context->streams == 1 &&
           now() - schedule.first_launch < 50 * MILLISECOND;
}

static void *run_device(void *unused)
{
    lock();
    for (uint64_t seen = 0;;) {
        bool is_flowing = seen != schedule.submitted,
             lingers = may_get_company(schedule.first_ready);
        seen = schedule.submitted;
        bool waits = lingers || (is_flowing && is_fresh(schedule.first_ready));
        cl_event command = waits ? NULL : take_ready(NULL);
        if (command) {
            run_command(command);
        } else if (is_flowing || lingers) {
            nap();
        } else {
            pthread_cond_wait(&schedule.has_work, &schedule.lock);
        }
    }
    return unused;
}

/* If the thread cannot start, commands still run whenever the host waits for them. */
static void wake_device(void)
{
    if (!schedule.first_ready || schedule.running || now() < schedule.nap_end)
        return;
    if (!schedule.has_thread)
        schedule.has_thread = thread_start(NULL, run_device, NULL);
    pthread_cond_signal(&schedule.has_work);
    pthread_cond_broadcast(&schedule.has_changed);
}

/* A callback must not wait for itself or for another, nor a forked child for one in its parent. */
static bool is_over(cl_event event)
{
    return event->has_settled || (has_ended(event) && (depth || is_in_my_hands(event) ||
                                                       event->ending_forks != schedule.forks));
}

/* Running the commands here spares a short one two switches of thread. False if this is a callback
 * that would wait for its own command. */
static bool help_until_over(cl_event event)
{
    while (!is_over(event)) {
        cl_event command = event->queue ? take_ready(has_device() ? NULL : event->queue) : NULL;
        if (command) {
            run_command(command);
        } else if (event->queue && has_device()) {
            return false;
        } else {
            wake_device();
            event->waiters++;
            pthread_cond_wait(&schedule.has_changed, &schedule.lock);
            event->waiters--;
        }
    }
    wake_device();
    return true;
}

static cl_int refuse_to_wait(void)
{
    return REFUSE(CL_INVALID_OPERATION,
                  "it blocks in a callback, and what it waits for cannot end until that returns");
}

/* Lets go of the lock afterwards, so any of the queue's commands may be gone. */
static void let_go_of(cl_event command)
{
    unlock();
    drop(command);
    lock();
}

/* For 10 ms, or until the event is over. */
static void wait_a_period(cl_event event)
{
    uint64_t end = now() + 10 * MILLISECOND;
    struct timespec deadline = {(time_t)(end / SECOND), (long)(end % SECOND)};
    event->waiters++;
    while (!is_over(event) && now() < end)
        pthread_cond_clockwait(&schedule.has_changed, &schedule.lock, CLOCK_MONOTONIC, &deadline);
    event->waiters--;
}

/* The host may hold a lock that its callbacks want, so they are left to the device's thread. False
 * once that has done no work for long, and so is held in one. */
static bool await_end(cl_event command)
{
    enum { MOST_IDLE_PERIODS = 100 };
    for (unsigned idle = 0; !is_over(command) && idle < MOST_IDLE_PERIODS;) {
        wake_device();
        uint64_t edges = schedule.work_edges;
        cl_event ready = depth || !schedule.has_thread ? take_ready(command->queue) : NULL;
        if (ready)
            run_command(ready);
        else
            wait_a_period(command);
        idle = ready || edges % 2 || edges != schedule.work_edges ? 0 : idle + 1;
    }
    wake_device();
    return is_over(command);
}

static void drain(cl_command_queue queue)
{
    for (cl_event command = queue->oldest; command;) {
        if (command->blockers || is_over(command)) {
            command = command->newer;
            continue;
        }
        bool has_run = await_end(hold(command));
        let_go_of(command);
        command = has_run ? queue->oldest : NULL;
    }
}

static cl_int take_error(cl_command_queue queue)
{
    cl_int error = queue->unreported_error;
    queue->unreported_error = CL_SUCCESS;
    return error;
}

/* Short of memory, the command cannot be ordered, so it must not run. */
static void add_dependency(cl_event command, cl_event earlier, bool shares_failure)
{
    if (has_ended(earlier)) {
        command->is_doomed |= earlier->status < 0 && shares_failure;
        hazards_join(&command->order.past, earlier->order.past);
    } else if (ARRAY_PUSH(earlier->dependents, (struct dependent){command, shares_failure})) {
        command->blockers++;
    } else {
        command->is_doomed = true;
    }
}

static void join_queue(cl_event command, const struct enqueue *args)
{
    cl_command_queue queue = args->queue;
    bool follows_all = !is_in_order(queue) && !args->wait_count &&
                       (args->type == CL_COMMAND_MARKER || args->type == CL_COMMAND_BARRIER);
    schedule.submitted++;
    if (!schedule.first_launch && command->action && command->action->kernel)
        schedule.first_launch = now();
    command->blockers = 1;
    hazards_join(&command->order.past, follows_all ? queue->ended : queue->fenced);
    for (cl_uint i = 0; i < args->wait_count; i++)
        add_dependency(command, args->wait_list[i], true);
    command->follows_all = follows_all;
    for (cl_event earlier = queue->newest; follows_all && earlier;
         earlier = earlier->follows_all ? NULL : earlier->older)
        add_dependency(command, earlier, false);
    if (queue->last_barrier)
        add_dependency(command, queue->last_barrier, false);

    if (is_barrier(command))
        queue->last_barrier = command;
    if (!queue->oldest) {
        queue->next_busy = schedule.busy_queues;
        schedule.busy_queues = queue;
    }
    command->older = queue->newest;
    *(queue->newest ? &queue->newest->newer : &queue->oldest) = command;
    queue->newest = command;
    unblock(command);
}

/* The device's thread wakes by itself, so a fork could otherwise find the lock taken for good. */
static void lock_for_fork(void)
{
    lock();
    hazards_lock();
    objects_lock();
}

static void unlock_after_fork(void)
{
    objects_unlock();
    hazards_unlock();
    unlock();
}

/* A command that another thread was running has left the device in no known state. So in the child
 * that command fails, and so do all later ones. */
static void start_child(void)
{
    schedule.has_work = schedule.has_changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    schedule.nap_end = 0;
    schedule.has_thread = false;
    schedule.forks++;
    cl_event cut_off = schedule.running;
    if (cut_off && !pthread_equal(cut_off->ending_thread, pthread_self())) {
        schedule.is_lost = true;
        schedule.work_edges = 0;
        schedule.running = NULL;
        cut_off->action = NULL;
        cut_off->next_ready = NULL;
        cut_off->blockers = 1;
        unblock(cut_off);
    }
    unlock_after_fork();
}

__attribute__((constructor)) static void handle_forks(void)
{
    pthread_atfork(lock_for_fork, unlock_after_fork, start_child);
}

cl_int check_queue(cl_command_queue queue)
{
    TRY(check_handle(queue, TYPE_QUEUE, "command_queue"));
    if (queue->object.references)
        return CL_SUCCESS;
    lock();
    bool has_commands = queue->oldest != NULL;
    unlock();
    return has_commands ? CL_SUCCESS
                        : REFUSE(CL_INVALID_COMMAND_QUEUE, "command_queue has been released");
}

cl_int check_enqueue(const struct enqueue *args)
{
    TRY(check_queue(args->queue));
    if (!args->wait_count != !args->wait_list)
        return REFUSE(CL_INVALID_EVENT_WAIT_LIST,
                      "num_events_in_wait_list is %u, but event_wait_list is %s", args->wait_count,
                      args->wait_list ? "given" : "NULL");
    for (cl_uint i = 0; i < args->wait_count; i++) {
        if (!is_a(args->wait_list[i], TYPE_EVENT))
            return REFUSE(CL_INVALID_EVENT_WAIT_LIST,
                          "event_wait_list[%u] is no event, or one that has been released", i);
        if (args->wait_list[i]->context != args->queue->context)
            return REFUSE(CL_INVALID_CONTEXT,
                          "event_wait_list[%u] belongs to another context than command_queue", i);
    }
    return CL_SUCCESS;
}

cl_int enqueue_submit(const struct enqueue *args, struct action *action)
{
    cl_event command = event_create(args->queue->context, args->queue, args->type);
    if (!command) {
        discard(action);
        return CL_OUT_OF_HOST_MEMORY;
    }
    command->action = action;
    command->call = current_call;
    hazards_enqueue(&command->order, action ? action->kernel : NULL);
    if (action)
        action->order = &command->order;
    if (action && action->announce && gpu()->settings.checks)
        action->announce(action, args->blocks);
    cl_int error = CL_SUCCESS;
    lock();
    note_launch(command, LAUNCH_QUEUED);
    join_queue(hold(command), args);
    if (args->blocks && !help_until_over(command)) {
        command->is_doomed = true;
        error = refuse_to_wait();
    } else if (args->blocks) {
        hazards_learn(command->order.past);
        error = take_error(args->queue);
        error = command->status < 0 ? command->status : error;
    }
    wake_device();
    unlock();

    if (args->event_out && !error)
        *args->event_out = command;
    else
        clReleaseEvent(command);
    return error;
}

cl_int event_wait(cl_event event)
{
    lock();
    bool has_come = help_until_over(event);
    if (has_come)
        hazards_learn(event->order.past);
    if (event->queue && event->status < 0)
        take_error(event->queue);
    unlock();
    if (!has_come)
        return refuse_to_wait();
    return event->status < 0 ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS;
}

cl_int event_observe(cl_event event)
{
    cl_int status = event->status;
    if (status <= CL_RUNNING && gpu()->settings.checks) {
        lock();
        status = event->status;
        hazards_learn(event->order.past);
        unlock();
    }
    return status;
}

cl_int event_subscribe(cl_event event, struct subscription subscription)
{
    hold(event);
    lock();
    bool added = ARRAY_PUSH(event->subscriptions, subscription);
    notify_subscribers(event);
    unlock();
    drop(event);
    return added ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

bool user_event_end(cl_event event, cl_int status)
{
    hold(event);
    lock();
    bool was_open = !has_ended(event);
    if (was_open) {
        end_event(event, status);
        settle(event);
    }
    wake_device();
    unlock();
    drop(event);
    return was_open;
}

/* The last of a queue's commands that were there at that time, and are not over; or NULL. Waiting
 * only for those, a thread cannot be kept waiting by others. */
static cl_event last_unfinished(cl_command_queue queue, uint64_t time)
{
    cl_event command = queue->newest;
    while (command && (command->created > time || is_over(command)))
        command = command->older;
    return command;
}

static bool wait_and_let_go(cl_event command)
{
    bool has_come = help_until_over(hold(command));
    let_go_of(command);
    return has_come;
}

cl_int queue_finish(cl_command_queue queue)
{
    uint64_t start = now();
    lock();
    bool has_come = true;
    for (cl_event command; has_come && (command = last_unfinished(queue, start));)
        has_come = wait_and_let_go(command);
    hazards_learn(queue->ended);
    cl_int error = has_come ? take_error(queue) : refuse_to_wait();
    unlock();
    return error;
}

cl_int context_finish(cl_context context)
{
    uint64_t start = now();
    lock();
    bool has_come = true;
    for (cl_command_queue queue = schedule.busy_queues; queue && has_come;) {
        cl_event command = queue->context == context ? last_unfinished(queue, start) : NULL;
        has_come = !command || wait_and_let_go(command);
        queue = command ? schedule.busy_queues : queue->next_busy;
    }
    unlock();
    hazards_learn_all();
    return has_come ? CL_SUCCESS : refuse_to_wait();
}

/* A callback may hold the device, or a lock that other callbacks want, so its queue comes later. */
void queue_drain(cl_command_queue queue)
{
    lock();
    if (!depth)
        drain(queue);
    else if (ARRAY_PUSH(released, queue))
        hold(queue);
    unlock();
}
