/* The memory map of Vortex, under upstream's names. __VORTEX__ is 1 for 1.x and 2 for 2.3.
 * The numbers of cores, warps and lanes are not here: a program asks for them as it runs. */
#pragma once

#include <VX_types.h>

#define XLEN 32
#define STARTUP_ADDR 0x80000000
#define IO_COUT_SIZE 64

#if __VORTEX__ == 1
#define STACK_BASE_ADDR 0xff000000
#define STACK_LOG2_SIZE 10
#define SMEM_BASE_ADDR STACK_BASE_ADDR
#define IO_BASE_ADDR 0xff000000
#define IO_COUT_ADDR 0xffffffc0
#define IO_MPM_ADDR 0xff000000
#define IO_CSR_ADDR IO_MPM_ADDR
#else
#define STACK_BASE_ADDR 0xffff0000
#define STACK_LOG2_SIZE 13
#define LMEM_BASE_ADDR STACK_BASE_ADDR
#define IO_BASE_ADDR 0x40
#define IO_COUT_ADDR 0x40
#define IO_MPM_ADDR 0x80
#define IO_MPM_EXITCODE 0x88
#endif
