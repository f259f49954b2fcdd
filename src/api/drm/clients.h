/* Each open of a node is a client, with handles of its own. It has ended when its label is free. */
#pragma once

#include "api/drm/buffers.h"
#include "api/node/label.h"

/* Handles count from 1, and the lowest that is free is the next. A zeroed one is empty. */
struct handles {
    ARRAY(void *) objects; /* NULL while free */
    uint32_t first_free;   /* no index before it is */
};

/* 0 if memory runs out. */
uint32_t handles_add(struct handles *handles, void *object);
/* Both give NULL for a bad handle. */
void *handles_find(const struct handles *handles, uint32_t handle);
void *handles_remove(struct handles *handles, uint32_t handle);

/* Jobs run in order, so a fence is the number of its job. */
struct fence {
    bool exists;
    uint64_t job;
};

struct sync_object {
    struct fence fence; /* the last that it has got */
    /* As a timeline, its last point that has been reached and all later ones. */
    ARRAY(struct timeline_point {
        uint64_t value;
        uint64_t job;
    }) points;
};

void sync_object_free(struct sync_object *object);

/* A driver's own struct starts with this. */
struct driver_object {
    void (*release)(struct driver_object *object);
};

struct client {
    struct label label;
    int access; /* O_RDWR or its kin */
    struct handles buffers, sync_objects, driver_objects;
    uint64_t unreported_hang; /* the number of a job, or 0 */
};

/* It starts with its buffers, and zeros. */
struct clients {
    struct buffers *buffers;
    ARRAY(struct client *) all;
};

/* False if memory runs out. */
bool clients_add(struct clients *clients, struct label label, int access);
/* NULL if there is none. */
struct client *client_by_id(const struct clients *clients, uint64_t id);
/* Closes the handles of those that have ended. */
void clients_drop_ended(struct clients *clients);

/* 0, or an errno. */
int client_create_buffer(struct clients *clients, struct client *client, uint32_t size,
                         uint32_t *handle);
/* False for a bad handle. */
bool client_close_buffer(struct clients *clients, struct client *client, uint32_t handle);

static inline struct buffer *client_buffer(const struct client *client, uint32_t handle)
{
    return handles_find(&client->buffers, handle);
}
