/* Passes each request to the driver whose node it is for. */
#pragma once

#include "api/node/caller.h"

/* Safe from several threads. */
struct node_reply node_serve(const struct node_request *request, struct caller *caller);
