#include "api/drm/clients.h"

#include <errno.h>

uint32_t handles_add(struct handles *handles, void *object)
{
    uint32_t index = handles->first_free;
    while (index < handles->objects.count && handles->objects.at[index])
        index++;
    if (index == handles->objects.count && !ARRAY_PUSH(handles->objects, NULL))
        return 0;
    handles->objects.at[index] = object;
    return handles->first_free = index + 1;
}

void *handles_find(const struct handles *handles, uint32_t handle)
{
    return handle - 1 < handles->objects.count ? handles->objects.at[handle - 1] : NULL;
}

void *handles_remove(struct handles *handles, uint32_t handle)
{
    void *object = handles_find(handles, handle);
    if (object) {
        handles->objects.at[handle - 1] = NULL;
        handles->first_free = MIN(handles->first_free, handle - 1);
    }
    return object;
}

void sync_object_free(struct sync_object *object)
{
    if (object)
        ARRAY_FREE(object->points);
    free(object);
}

bool clients_add(struct clients *clients, struct label label, int access)
{
    struct client *client = malloc(sizeof *client);
    if (client)
        *client = (struct client){label, access};
    if (client && ARRAY_PUSH(clients->all, client))
        return true;
    free(client);
    return false;
}

struct client *client_by_id(const struct clients *clients, uint64_t id)
{
    EACH (client, clients->all)
        if ((*client)->label.id == id)
            return *client;
    return NULL;
}

static void end_client(struct clients *clients, struct client *client)
{
    for (uint32_t handle = 1; handle <= client->buffers.objects.count; handle++)
        client_close_buffer(clients, client, handle);
    EACH (object, client->sync_objects.objects)
        sync_object_free(*object);
    EACH (object, client->driver_objects.objects)
        if (*object)
            ((struct driver_object *)*object)->release(*object);
    ARRAY_FREE(client->driver_objects.objects);
    ARRAY_FREE(client->buffers.objects);
    ARRAY_FREE(client->sync_objects.objects);
    free(client);
}

/* All but one, which may be NULL. */
static void drop_ended(struct clients *clients, const struct client *spared)
{
    for (uint32_t i = clients->all.count; i-- > 0;) {
        struct client *client = clients->all.at[i];
        if (client == spared || label_is_taken(client->label))
            continue;
        clients->all.at[i] = clients->all.at[--clients->all.count];
        end_client(clients, client);
    }
}

void clients_drop_ended(struct clients *clients)
{
    drop_ended(clients, NULL);
}

int client_create_buffer(struct clients *clients, struct client *client, uint32_t size,
                         uint32_t *handle)
{
    struct buffer *buffer;
    drop_ended(clients, client);
    int error = buffer_create(clients->buffers, size, &buffer);
    if (error)
        return error;
    buffer->owner = client->label.id;
    if ((*handle = handles_add(&client->buffers, buffer)))
        return 0;
    buffer_release(clients->buffers, buffer);
    return ENOMEM;
}

bool client_close_buffer(struct clients *clients, struct client *client, uint32_t handle)
{
    struct buffer *buffer = handles_remove(&client->buffers, handle);
    if (!buffer)
        return false;
    buffer->owner = 0;
    buffer_release(clients->buffers, buffer);
    return true;
}
