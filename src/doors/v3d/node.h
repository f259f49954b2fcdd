/* The device behind the DRM node: its buffers, and its queue of jobs. There is one for a process,
 * and all that open the node share its handles. Functions that return int give 0 or an errno. */
#pragma once

#include "device/videocore.h"

/* The node is a file of 4 GiB that is also the GPU's memory. So a buffer's offset for mmap is its
 * address, and mapping needs no help. Returns that file, or -1. */
int node_open(void);
bool node_is(int file);

int node_create_buffer(uint32_t size, uint32_t *handle, uint32_t *address);
/* 0 for a bad handle. */
uint32_t node_buffer_address(uint32_t handle);
int node_close_buffer(uint32_t handle);

/* Jobs run in order, on a thread of their own. */
int node_submit(const uint32_t config[V3D_CONFIG_WORDS], const uint32_t *handles, uint32_t count);

/* For the jobs that named the buffer. One that has hung gives ETIME once, as the Pi's reset does.
 */
int node_wait(uint32_t handle, uint64_t *nanoseconds);
