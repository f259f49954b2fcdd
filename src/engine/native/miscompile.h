/* What LLVM's back end is known to get wrong, and no option avoids. */
#pragma once

#include "base/bytes.h"

/* Whether code for AVX-512 has a vpternlog with a merging mask, as `c ? copysign(a, b) : a` gives.
 * LLVM 19 spoils the truth table when it reorders the operands to fold a load (llvm-project pull
 * 209782). It may unfold the load again, so all are suspect. Other bytes may match by chance. */
bool may_be_miscompiled(const struct bytes *code);
