/* The buffers that a program has asked its API for. The kernel's interface knows only whole pages,
 * so a check learns of these from layers in the program; see preload/layers.h. */
#pragma once

#include "api/drm/buffers.h"

/* What does not fit the buffer object, or the host's memory, is left out. */
void parts_add(struct buffer *buffer, uint64_t key, uint64_t offset, uint64_t size);
void parts_remove(struct buffer *buffer, uint64_t key);
void parts_set_only(struct buffer *buffer, uint64_t size);
/* For when its driver may be about to reuse it. */
void parts_forget_only(struct buffer *buffer);

struct part_list {
    ARRAY(struct region) regions;
    bool is_complete; /* they are of an API that names each of its buffers, as Vulkan does */
};

/* Those of all buffer objects in address order, with any that overlap as one. False if memory runs
 * out. */
bool parts_list(const struct buffers *buffers, struct part_list *list);
