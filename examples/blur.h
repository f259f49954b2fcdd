#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* Whether `out` is what the kernels of blur.cl should make of `in`, to within one step. */
static inline bool is_blurred(const uint8_t *in, const uint8_t *out, int side)
{
    for (int i = 0; i < side * side * 4; i++) {
        int x = i / 4 % side, y = i / 4 / side, sum = 0;
        for (int k = 0; k < 9; k++) {
            int dx = k % 3 - 1, dy = k / 3 - 1;
            int column = x + dx < 0 || x + dx == side ? x : x + dx;
            int row = y + dy < 0 || y + dy == side ? y : y + dy;
            sum += (2 - dx * dx) * (2 - dy * dy) * in[(row * side + column) * 4 + i % 4];
        }
        if (abs(sum - 16 * out[i]) > 16)
            return false;
    }
    return true;
}
