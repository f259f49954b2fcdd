/* A native program has the core in its own process. */
#include "api/node/preload/preload.h"

#include <pthread.h>
#include <stdio.h>

const bool core_is_remote = false;

static __typeof__(heddle_node_call) *_Atomic entry;

static void load_core(void)
{
    char path[PATH_MAX];
    beside_library("libheddle-node.so", path);
    void *library = dlopen(path, RTLD_NOW);
    if (library)
        entry = (__typeof__(heddle_node_call) *)dlsym(library, "heddle_node_call");
    else
        fprintf(stderr, "heddle: %s\n", dlerror());
}

bool core_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_core);
    return core_is_started();
}

bool core_is_started(void)
{
    return entry != NULL;
}

struct node_reply core_call(const struct node_request *request)
{
    return entry(request);
}
