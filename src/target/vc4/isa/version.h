/* VideoCore IV has one version. */
#pragma once

#include "machine/isa.h"

enum { VC4_MOST_QPUS = 16 };

extern const struct isa vc4_isa;
