/* The DRM nodes, to those who pass requests on. */
#pragma once

#include "api/node/caller.h"

/* Safe from several threads. */
struct node_reply drm_serve(const struct node_request *request, struct caller *caller);
