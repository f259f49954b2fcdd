#include "target/vc4/loader.h"

uint32_t vc4_install(struct vc4 *vc4, struct vc4_request *request)
{
    (void)vc4, (void)request;
    return 0;
}
