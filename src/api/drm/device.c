#include "api/drm/device.h"

#include "api/drm/parts.h"
#include "api/drm/serve.h"
#include "base/limit.h"
#include "report/run_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

static const struct drm_driver *const DRIVERS[] = {&v3d_driver, &powervr_driver};

static struct drm_device device = {PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};

static const struct drm_driver *driver_of(const struct board *board)
{
    size_t i = 0;
    while (i + 1 < COUNT_OF(DRIVERS) && !same_text(DRIVERS[i]->name, board->driver))
        i++;
    return DRIVERS[i];
}

static bool has_drm_node(const struct isa *isa)
{
    return isa->board && isa->board->driver;
}

/* The first whose board has a device of that name, or any device if the name is empty. */
static const struct isa *isa_with(const char *name)
{
    const struct isa *isa;
    for (size_t i = 0; (isa = isa_at(i)); i++)
        if (has_drm_node(isa) && (!name[0] || same_text(isa->board->device, name)))
            break;
    return isa;
}

static bool check_machine(const struct settings *settings, const struct isa *wanted,
                          struct diag *diag)
{
    const char *job_for = driver_of(wanted->board)->job_for;
    if (!has_drm_node(settings->machine.isa))
        return FAIL(diag,
                    "the program has a job for %s, and %s has none; give `--machine %s`, or no "
                    "machine",
                    job_for, settings->machine.name, wanted->model);
    return settings_check(settings, diag) || FAIL_AT(diag, "the program has a job for %s", job_for);
}

/* Programs open a node just to see what it is. So a machine that cannot run their jobs is refused
 * only with the first, and until then a plain one stands in. */
static bool load_settings(const struct isa *wanted, struct diag *diag)
{
    struct settings *settings = &device.settings;
    if (!settings_load(settings, wanted->model, diag))
        return false;
    return check_machine(settings, wanted, &device.refusal) ||
           machine_load(&settings->machine, wanted->model, diag);
}

static void after_job(uint64_t client_id, bool has_hung)
{
    struct client *client = has_hung ? client_by_id(&device.clients, client_id) : NULL;
    if (client && !client->unreported_hang)
        client->unreported_hang = device.queue.counts.finished;
    buffers_free_retired(&device.buffers);
}

static bool open_launcher(struct diag *diag)
{
    const struct isa *isa = device.settings.machine.isa;
    if (!limits_allow(launcher_reservation(&device.settings, isa), diag) ||
        !memory_open(&device.memory, diag))
        return false;
    struct gpu_setup setup = {.isa = isa, .memory = &device.memory};
    if (launcher_open(&device.launcher, &device.settings, setup, diag))
        return true;
    launcher_close(&device.launcher);
    memory_close(&device.memory);
    return false;
}

static bool open_device(const struct isa *wanted, bool shares_buffers, struct diag *diag)
{
    int file = shares_buffers ? file_create_in_memory("heddle-buffers") : -1;
    if (shares_buffers && file < 0)
        return FAIL(diag, "cannot share the GPU's memory: %m");
    if (!load_settings(wanted, diag) || !open_launcher(diag)) {
        file_close_quietly(file);
        return false;
    }
    device.driver = driver_of(device.settings.machine.isa->board);
    device.queue = (struct queue){&device.lock, PTHREAD_COND_INITIALIZER, &device.launcher,
                                  device.driver->least_time, after_job};
    device.buffers = (struct buffers){&device.memory, device.settings.machine.global_memory,
                                      &device.queue.counts, file};
    device.mappings.buffers = device.clients.buffers = &device.buffers;
    run_lock_join(device.settings.journal.folder.text);
    return true;
}

/* A child would hand out the same addresses as its parent, and has none of the threads. So it
 * starts afresh, and the descriptors that it has inherited are no longer nodes. */
static void forget_parent(void)
{
    device = (struct drm_device){PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
}

__attribute__((constructor)) static void handle_forks(void)
{
    pthread_atfork(NULL, NULL, forget_parent);
}

/* Without a machine by name, the first node to be opened decides which it is. */
static int open_client(const struct node_request *request, const struct caller *caller)
{
    const struct isa *wanted = isa_with(request->device);
    struct diag diag;
    if (!wanted)
        return ENOENT;
    if (!device.driver && !open_device(wanted, caller->is_remote, &diag))
        return diag_print(ENODEV, "%s", diag.message);
    if (request->device[0] && wanted != device.settings.machine.isa)
        return diag_print(ENOENT, "the program opens the GPU of a %s; give `--machine %s`",
                          wanted->board->model, wanted->model);
    clients_drop_ended(&device.clients);
    struct label label = {LABEL_NODE, request->client, request->key};
    return clients_add(&device.clients, label, request->flags & O_ACCMODE) ? 0 : ENOMEM;
}

/* The checks of mmap itself, and then of drm_gem_mmap and drm_gem_shmem_mmap. */
static int check_mapping(const struct client *client, const struct buffer *buffer,
                         const struct node_request *request)
{
    int type = request->flags & MAP_TYPE;
    bool is_shared = type == MAP_SHARED || type == MAP_SHARED_VALIDATE;
    if (client->access == O_WRONLY ||
        (client->access == O_RDONLY && is_shared && request->protection & PROT_WRITE))
        return EACCES;
    if (!buffer)
        return EINVAL;
    if (buffer->owner != client->label.id)
        return EACCES;
    return request->size <= buffer->size && is_shared ? 0 : EINVAL;
}

/* If there is no memory to note the mapping, its buffer stays for good. */
static int map(const struct drm_call *call, const struct node_request *request, uint64_t *mapping)
{
    struct buffer *buffer = buffer_at_offset(&device.buffers, request->offset);
    int error = call->client ? check_mapping(call->client, buffer, request) : EBADF;
    if (!error)
        error = call->caller->map(call->caller, request, buffer_backing(&device.buffers, buffer),
                                  mapping);
    if (!error && !mappings_add(&device.mappings, *mapping, request->size, buffer))
        buffer->references++;
    return error;
}

static void describe(const struct node_request *request)
{
    struct buffer *buffer = buffer_at(&device.buffers, (uint32_t)request->address);
    if (buffer && request->verb == NODE_REMOVE_PART)
        parts_remove(buffer, request->key);
    else if (buffer && request->verb == NODE_ADD_PART)
        parts_add(buffer, request->key, request->offset, request->size);
    else if (buffer)
        parts_set_only(buffer, request->size);
}

static int serve(struct drm_call *call, const struct node_request *request, uint64_t *mapping)
{
    if (request->verb == NODE_OPEN)
        return open_client(request, call->caller);
    if (!device.driver)
        return EBADF;
    switch (request->verb) {
    case NODE_CONTROL: return drm_control(call, request->command, request->address);
    case NODE_MAP: return map(call, request, mapping);
    case NODE_UNMAP: mappings_remove(&device.mappings, request->address, request->size); break;
    case NODE_FLUSH: queue_flush(&device.queue); break;
    default: describe(request);
    }
    return 0;
}

struct node_reply drm_serve(const struct node_request *request, struct caller *caller)
{
    struct node_reply reply = {0};
    pthread_mutex_lock(&device.lock);
    struct drm_call call = {&device, caller, request->client,
                            client_by_id(&device.clients, request->client), request->key};
    reply.error = serve(&call, request, &reply.value);
    reply.subject = call.subject;
    pthread_mutex_unlock(&device.lock);
    return reply;
}
