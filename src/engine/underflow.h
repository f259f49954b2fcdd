/* ARM's underflow flag goes by the exact result. That of x86 and RISC-V goes by the rounded one. */
#pragma once

#include <stdbool.h>

#if defined(__aarch64__)
enum { HOST_UNDERFLOWS_EARLY = true };
#else
enum { HOST_UNDERFLOWS_EARLY = false };
#endif
