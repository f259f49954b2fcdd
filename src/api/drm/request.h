/* What the preloaded part asks of the DRM core, which may be in its process or in a native one
 * beside an emulator. These structs have one layout on every kind of CPU. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A folder that stands for the parts of /dev and /sys that show GPUs. If it is named, heddle's is
 * the only one. */
#define DEVICE_TREE_VARIABLE "HEDDLE_DEVICE_TREE"

enum { DRM_MAJOR_NUMBER = 226, RENDER_MINOR = 128 };

enum drm_verb {
    DRM_OPEN,    /* flags, device, and the minor number as the key */
    DRM_CONTROL, /* command, address; and for a sync file, its job as the key */
    DRM_MAP,     /* as mmap */
    DRM_UNMAP,   /* address, size: any range that stops being what it was */
    DRM_FLUSH,   /* the process is about to exit */
    /* The program has a buffer of its API, named by the key, in the buffer object at that address.
     * The second is for one that fills its object, which its driver may later reuse unasked. */
    DRM_ADD_PART,
    DRM_SET_ONLY_PART,
    DRM_REMOVE_PART,
};

struct drm_request {
    uint32_t verb, command;
    int32_t protection, flags;
    uint64_t client, key;
    uint64_t address, size, offset;
    char device[32]; /* on the platform's bus; empty for any */
};

struct drm_reply {
    int32_t error;    /* 0, or an errno */
    uint32_t subject; /* the address of the buffer object that was made or waited for, or 0 */
    uint64_t mapping;
};

/* Of libheddle-drm.so, for a program in the same process. */
struct drm_reply heddle_drm_call(const struct drm_request *request);
