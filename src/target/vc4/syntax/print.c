#include "target/vc4/syntax/syntax.h"

#include <inttypes.h>

void vc4_describe(union vc4_inst inst, struct bytes *out)
{
    bytes_printf(out, ".long 0x%016" PRIx64, inst.word);
}
