/* The further names that the C library of a 32-bit ARM has for programs with a time of 64 bits. */
#define _FILE_OFFSET_BITS 64 /* NOLINT(bugprone-reserved-identifier): glibc's */
#define _TIME_BITS 64        /* NOLINT(bugprone-reserved-identifier) */
#include "api/node/preload/paths.h"

#if __TIMESIZE == 32
STAT_CALLS(struct stat, __stat64_time64, __lstat64_time64, __fstat64_time64, __fstatat64_time64)
#endif
