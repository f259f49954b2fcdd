/* The benchmark kernels: how to launch each, and how to tell that its result is right. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WORDS = 1 << 18 };

union word {
    float real;
    int32_t integer;
};

struct workload {
    const char *name;
    int n;
    size_t grid[2], group[2];
    /* Of one launch, with c zeroed before it. */
    bool (*is_right)(const float *a, const float *b, const union word *c, int n);
};

/* Those of kernels.cl and of others.cl. Each list ends with a NULL name. */
extern const struct workload WORKLOADS[], OTHER_WORKLOADS[];
/* It reads `a` and writes `c` as pictures of four bytes a pixel. */
extern const struct workload IMAGE_WORKLOAD;
