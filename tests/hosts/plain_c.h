/* Enough of OpenCL C to compile a random kernel as plain C. plain_c.c runs it. */
#pragma once

#include <stdint.h>

typedef uint8_t uchar;
typedef uint16_t ushort;
typedef uint32_t uint;
typedef uint64_t ulong;

#define kernel
#define global
#define local static
enum { CLK_LOCAL_MEM_FENCE = 1 };

uint get_local_id(uint axis);
uint get_group_id(uint axis);
uint get_global_id(uint axis);
uint atomic_add(uint *sum, uint value);
void barrier(int flags);

void test(const uint *in, uint *out);
