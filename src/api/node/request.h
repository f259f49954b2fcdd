/* What the preloaded part asks of the core, which may be in its process or in a native one
 * beside an emulator. These structs have one layout on every kind of CPU. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A folder that stands for the parts of /dev and /sys that show GPUs. If it is named, heddle's is
 * the only one. */
#define DEVICE_TREE_VARIABLE "HEDDLE_DEVICE_TREE"

enum { DRM_MAJOR_NUMBER = 226, RENDER_MINOR = 128 };

enum node_verb {
    NODE_OPEN,    /* flags, device, and the minor number as the key */
    NODE_CONTROL, /* command, address; and for a sync file, its job as the key */
    NODE_MAP,     /* as mmap */
    NODE_UNMAP,   /* address, size: any range that stops being what it was */
    NODE_FLUSH,   /* the process is about to exit */
    /* The program has a buffer of its API, named by the key, in the buffer object at that address.
     * The second is for one that fills its object, which its driver may later reuse unasked. */
    NODE_ADD_PART,
    NODE_SET_ONLY_PART,
    NODE_REMOVE_PART,

    /* Those from here on are for VideoCore IV. */
    NODE_OPEN_MAILBOX, /* or vcsm; its path as the device */
    NODE_OPEN_MEMORY,  /* the same, and flags; the reply has a descriptor */
    NODE_CONTROL_MAILBOX,
    NODE_CONTROL_VCSM,
    NODE_READ_REGISTER,  /* offset */
    NODE_WRITE_REGISTER, /* offset, and the value as the key */
};

struct node_request {
    uint32_t verb, command;
    int32_t protection, flags;
    uint64_t client, key;
    uint64_t address, size, offset;
    char device[32]; /* on the platform's bus; empty for any */
};

struct node_reply {
    int32_t error;    /* 0, or an errno */
    uint32_t subject; /* the address of the buffer object that was made or waited for, or 0 */
    uint64_t value;   /* a mapping, a descriptor or a register */
};

/* Of libheddle-node.so, for a program in the same process. */
struct node_reply heddle_node_call(const struct node_request *request);
