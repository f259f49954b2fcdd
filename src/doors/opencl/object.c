#include "doors/opencl/object.h"

#include <pthread.h>
#include <search.h>

static pthread_mutex_t registry_lock = PTHREAD_MUTEX_INITIALIZER;
static void *registry; /* a tree of all live objects */

void objects_lock(void)
{
    pthread_mutex_lock(&registry_lock);
}

void objects_unlock(void)
{
    pthread_mutex_unlock(&registry_lock);
}

static int by_address(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

void *object_create(enum object_type type, size_t size, void (*destroy)(void *object))
{
    struct object *object = calloc(1, size);
    if (!object)
        return NULL;
    *object = (struct object){&dispatch_table, type, 1, 1, destroy};
    objects_lock();
    bool registered = tsearch(object, &registry, by_address) != NULL;
    objects_unlock();
    if (registered)
        return object;
    free(object);
    return NULL;
}

static bool is_registered(const struct object *object, enum object_type type)
{
    return tfind(object, &registry, by_address) && object->type == type;
}

bool is_a(const void *handle, enum object_type type)
{
    objects_lock();
    bool found = is_registered(handle, type);
    objects_unlock();
    return found;
}

static cl_int refuse_handle(const void *handle, enum object_type type, const char *argument)
{
#define AS_ROW(noun, code) {noun, #code, code}
    static const struct {
        const char *noun, *error;
        cl_int code;
    } TYPES[] = {
        [TYPE_CONTEXT] = AS_ROW("context", CL_INVALID_CONTEXT),
        [TYPE_QUEUE] = AS_ROW("command queue", CL_INVALID_COMMAND_QUEUE),
        [TYPE_BUFFER] = AS_ROW("buffer", CL_INVALID_MEM_OBJECT),
        [TYPE_SAMPLER] = AS_ROW("sampler", CL_INVALID_SAMPLER),
        [TYPE_PROGRAM] = AS_ROW("program", CL_INVALID_PROGRAM),
        [TYPE_KERNEL] = AS_ROW("kernel", CL_INVALID_KERNEL),
        [TYPE_EVENT] = AS_ROW("event", CL_INVALID_EVENT),
    };
    if (handle)
        report_misuse(TYPES[type].error, false, "%s is no %s, or one that has been released",
                      argument, TYPES[type].noun);
    else
        report_misuse(TYPES[type].error, false, "%s is NULL", argument);
    return TYPES[type].code;
}

cl_int check_handle(const void *handle, enum object_type type, const char *argument)
{
    return is_a(handle, type) ? CL_SUCCESS : refuse_handle(handle, type, argument);
}

void *hold(void *object)
{
    if (object)
        ((struct object *)object)->holds++;
    return object;
}

/* Steps a count up or down, unless it is zero. */
static bool step_unless_zero(atomic_uint *count, int step)
{
    unsigned seen = *count;
    while (seen && !atomic_compare_exchange_weak(count, &seen, seen + (unsigned)step))
        continue;
    return seen != 0;
}

void *hold_if_a(void *handle, enum object_type type)
{
    struct object *object = handle;
    objects_lock();
    bool held = is_registered(object, type) && step_unless_zero(&object->holds, 1);
    objects_unlock();
    return held ? object : NULL;
}

void drop(void *object)
{
    struct object *dying = object;
    if (!dying || --dying->holds)
        return;
    objects_lock();
    tdelete(dying, &registry, by_address);
    objects_unlock();
    dying->destroy(dying);
    free(dying);
}

cl_int object_retain(void *handle, enum object_type type)
{
    struct object *object = hold_if_a(handle, type);
    if (!object)
        return refuse_handle(handle, type, "the argument");
    object->references++;
    return CL_SUCCESS;
}

cl_int object_release(void *handle, enum object_type type)
{
    struct object *object = handle;
    if (!is_a(object, type) || !step_unless_zero(&object->references, -1))
        return refuse_handle(handle, type, "the argument");
    drop(object);
    return CL_SUCCESS;
}

cl_int answer(struct query query, const void *value, size_t size)
{
    if (query.value && query.room < size)
        return REFUSE(CL_INVALID_VALUE, "param_value_size is %zu, but the answer takes %zu bytes",
                      query.room, size);
    if (query.value && size)
        memcpy(query.value, value, size);
    if (query.size)
        *query.size = size;
    return CL_SUCCESS;
}

cl_int answer_text(struct query query, const char *text)
{
    return answer(query, text, strlen(text) + 1);
}
