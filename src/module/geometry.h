/* The start of a launch's parameters; the kernel's arguments follow. Also included by OpenCL C. */
#pragma once

struct geometry {
    unsigned work_dim;
    unsigned global_size[3], local_size[3], num_groups[3], global_offset[3];
};
