#include "api/node/route/route.h"

#include "api/drm/serve.h"
#include "api/mailbox/serve.h"

struct node_reply node_serve(const struct node_request *request, struct caller *caller)
{
    if (request->verb == NODE_FLUSH)
        mailbox_finish();
    return request->verb >= NODE_OPEN_MAILBOX ? mailbox_serve(request, caller)
                                              : drm_serve(request, caller);
}
