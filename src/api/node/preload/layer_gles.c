/* OpenGL has no layers, so these stand in front of the functions that a program links with. */
#include "api/node/preload/layers.h"

typedef void any_function(void);
typedef any_function *function_finder(const char *name);
typedef void data_function(unsigned target, intptr_t size, const void *data, unsigned usage);
typedef void update_function(unsigned target, intptr_t offset, intptr_t size, const void *data);
typedef void *map_function(unsigned target, intptr_t offset, intptr_t size, unsigned access);
typedef void query_function(unsigned target, unsigned name, int64_t *value);

EXPORTED function_finder eglGetProcAddress;
EXPORTED data_function glBufferData;
EXPORTED update_function glBufferSubData;
EXPORTED map_function glMapBufferRange;

#define REAL(name) ((__typeof__(name) *)find_real(#name))

/* The library may have been loaded out of RTLD_NEXT's sight. */
static any_function *find_real(const char *name)
{
    static function_finder *_Atomic find;
    if (!find) {
        void *library = dlopen("libEGL.so.1", RTLD_LAZY);
        find = library ? (function_finder *)dlsym(library, "eglGetProcAddress") : NULL;
    }
    return find ? find(name) : (any_function *)dlsym(RTLD_NEXT, name);
}

void glBufferData(unsigned target, intptr_t size, const void *data, unsigned usage)
{
    last_subject = 0;
    REAL(glBufferData)(target, size, data, usage);
    describe_part(NODE_SET_ONLY_PART, last_subject, 0, 0, (uint64_t)size);
}

/* Mesa gives a buffer a new object when all its content is replaced. */
static void describe_again(unsigned target)
{
    enum { BUFFER_SIZE = 0x8764 };
    int64_t size = 0;
    if (last_subject)
        ((query_function *)find_real("glGetBufferParameteri64v"))(target, BUFFER_SIZE, &size);
    describe_part(NODE_SET_ONLY_PART, last_subject, 0, 0, (uint64_t)size);
}

void glBufferSubData(unsigned target, intptr_t offset, intptr_t size, const void *data)
{
    last_subject = 0;
    REAL(glBufferSubData)(target, offset, size, data);
    describe_again(target);
}

void *glMapBufferRange(unsigned target, intptr_t offset, intptr_t size, unsigned access)
{
    last_subject = 0;
    void *mapping = REAL(glMapBufferRange)(target, offset, size, access);
    describe_again(target);
    return mapping;
}

any_function *eglGetProcAddress(const char *name)
{
    static const struct {
        const char *name;
        any_function *function;
    } OWN[] = {{"glBufferData", (any_function *)glBufferData},
               {"glBufferSubData", (any_function *)glBufferSubData},
               {"glMapBufferRange", (any_function *)glMapBufferRange}};
    for (size_t i = 0; name && i < COUNT_OF(OWN); i++)
        if (same_text(name, OWN[i].name))
            return OWN[i].function;
    return name ? find_real(name) : NULL;
}
