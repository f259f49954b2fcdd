/* What the preloaded part finds in libheddle-v3d.so. */
#pragma once

#include <stdbool.h>

/* If this is set, /dev/dri/card0 and renderD128 are heddle's even where the host has them. */
#define V3D_TAKES_NODES "HEDDLE_TAKES_DRM_NODES"

enum { DRM_IOCTL_TYPE = 'd' };

struct v3d_driver {
    int (*open)(int flags); /* a descriptor, or -1 and errno */
    bool (*owns)(int file);
    int (*control)(unsigned request, void *argument); /* 0, or an errno */
};

extern const struct v3d_driver heddle_v3d_driver;
