#include "api/drm/powervr/objects.h"

#include <errno.h>

/* A context, or what only draws need: a free list, or the data of a render target. */
struct context {
    struct driver_object object;
    struct vm_context *vm; /* NULL for the last two */
};

static void *find(const struct client *client, uint32_t handle,
                  void (*release)(struct driver_object *))
{
    struct driver_object *object = handles_find(&client->driver_objects, handle);
    return object && object->release == release ? object : NULL;
}

static int give_handle(struct drm_call *call, struct driver_object *object, uint32_t *handle)
{
    if ((*handle = handles_add(&call->client->driver_objects, object)))
        return 0;
    object->release(object);
    return ENOMEM;
}

int pvr_destroy(struct drm_call *call, void *arguments)
{
    struct driver_object *object =
        handles_remove(&call->client->driver_objects, *(const uint32_t *)arguments);
    if (!object)
        return EINVAL;
    object->release(object);
    return 0;
}

void vm_release(struct driver_object *object)
{
    struct vm_context *vm = (struct vm_context *)object;
    if (--vm->references)
        return;
    EACH (mapping, vm->space.mappings)
        buffer_release(vm->buffers, mapping->owner);
    address_space_close(&vm->space);
    free(vm);
}

int pvr_create_vm(struct drm_call *call, void *arguments)
{
    struct drm_pvr_ioctl_create_vm_context_args *create = arguments;
    struct vm_context *vm = malloc(sizeof *vm);
    struct diag diag;
    if (!vm)
        return ENOMEM;
    *vm = (struct vm_context){{vm_release}, 1, &call->device->buffers};
    if (address_space_open(&vm->space, &diag))
        return give_handle(call, &vm->object, &create->handle);
    free(vm);
    return diag_print(ENOMEM, "%s", diag.message);
}

int pvr_map(struct drm_call *call, void *arguments)
{
    const struct drm_pvr_ioctl_vm_map_args *map = arguments;
    struct vm_context *vm = find(call->client, map->vm_context_handle, vm_release);
    struct buffer *buffer = client_buffer(call->client, map->handle);
    if (!vm || !buffer)
        return vm ? ENOENT : EINVAL;
    if (map->flags || map->offset % GUEST_PAGE || map->offset > buffer->size ||
        map->size > buffer->size - map->offset)
        return EINVAL;
    uint8_t *pages = buffer_backing(vm->buffers, buffer).pages;
    int error = address_space_map(
        &vm->space, (struct mapping){map->device_addr, map->size, pages + map->offset, buffer});
    buffer->references += !error;
    return error;
}

/* It waits for all jobs, since pages cannot safely be taken from one that runs. */
int pvr_unmap(struct drm_call *call, void *arguments)
{
    const struct drm_pvr_ioctl_vm_unmap_args *unmap = arguments;
    struct queue *queue = &call->device->queue;
    while (queue->first) {
        int error = queue_wait_for_job(queue, call->caller, queue->counts.submitted,
                                       &(uint64_t){UINT64_MAX});
        if (error)
            return error;
    }
    const struct client *client = client_by_id(&call->device->clients, call->client_id);
    struct vm_context *vm = client ? find(client, unmap->vm_context_handle, vm_release) : NULL;
    struct buffer *buffer =
        vm ? address_space_unmap(&vm->space, unmap->device_addr, unmap->size) : NULL;
    if (!buffer)
        return EINVAL;
    buffer_release(vm->buffers, buffer);
    return 0;
}

static void release_context(struct driver_object *object)
{
    struct context *context = (struct context *)object;
    if (context->vm)
        vm_release(&context->vm->object);
    free(context);
}

struct vm_context *vm_of_context(const struct client *client, uint32_t handle)
{
    const struct context *context = find(client, handle, release_context);
    return context ? context->vm : NULL;
}

static int create(struct drm_call *call, struct vm_context *vm, uint32_t *handle)
{
    struct context *context = malloc(sizeof *context);
    if (!context)
        return ENOMEM;
    *context = (struct context){{release_context}, vm};
    if (vm)
        vm->references++;
    return give_handle(call, &context->object, handle);
}

int pvr_create_context(struct drm_call *call, void *arguments)
{
    struct drm_pvr_ioctl_create_context_args *asked = arguments;
    struct vm_context *vm = find(call->client, asked->vm_context_handle, vm_release);
    return !vm || asked->flags || asked->type > DRM_PVR_CTX_TYPE_TRANSFER_FRAG
               ? EINVAL
               : create(call, vm, &asked->handle);
}

int pvr_create_free_list(struct drm_call *call, void *arguments)
{
    return create(call, NULL, &((struct drm_pvr_ioctl_create_free_list_args *)arguments)->handle);
}

int pvr_create_target(struct drm_call *call, void *arguments)
{
    return create(call, NULL,
                  &((struct drm_pvr_ioctl_create_hwrt_dataset_args *)arguments)->handle);
}
