/* Where a Raspberry Pi with VideoCore IV has its peripherals in /dev/mem. heddle says that it is a
 * Pi 3, and also answers where a Pi 1 or a Zero has them. */
#pragma once

enum {
    PI_1_PERIPHERALS = 0x20000000,
    PI_3_PERIPHERALS = 0x3f000000,
    PERIPHERALS_SIZE = 0x1000000,
    V3D_REGISTERS = 0xc00000, /* among those */
    V3D_REGISTERS_SIZE = 0x1000,
};

enum { PI_3_REVISION = 0xa02082 };

/* The bus address of memory that the GPU's cache leaves alone. */
#define UNCACHED_ALIAS 0xc0000000U

/* The nodes through which programs reach that GPU, and others that can do as much harm. */
#define MAILBOX_NODE "/dev/vcio"
#define VCSM_NODE "/dev/vcsm-cma"
#define MEMORY_NODE "/dev/mem"
#define UNSERVED_NODES "/dev/vcio2", "/dev/vcsm", "/dev/vchiq", "/dev/vc-mem"
