/* The nodes of a Raspberry Pi with VideoCore IV, to those who pass requests on. Both are safe from
 * several threads. */
#pragma once

#include "api/node/caller.h"

struct node_reply mailbox_serve(const struct node_request *request, struct caller *caller);
/* The process is about to exit. */
void mailbox_finish(void);
