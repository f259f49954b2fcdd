/* OpenGL has no layers, so these stand in front of the functions that a program links with. */
#include "api/drm/preload/layers.h"

typedef void any_function(void);
typedef any_function *function_finder(const char *name);
typedef void buffer_function(unsigned target, intptr_t size, const void *data, unsigned usage);

EXPORTED function_finder eglGetProcAddress;
EXPORTED buffer_function glBufferData;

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
    ((buffer_function *)find_real("glBufferData"))(target, size, data, usage);
    describe_part(DRM_SET_ONLY_PART, last_subject, 0, 0, (uint64_t)size);
}

any_function *eglGetProcAddress(const char *name)
{
    return name && same_text(name, "glBufferData") ? (any_function *)glBufferData : find_real(name);
}
