/* Typed arrays that grow. A zeroed array is empty and ready for use. */
#pragma once

#include "base/util.h"

#include <stdlib.h>

#define ARRAY(type)               \
    struct {                      \
        type *at;                 \
        uint32_t count, capacity; \
    }

/* Each of these three is false, and changes nothing, if memory runs out. */
#define ARRAY_RESERVE(array, wanted) \
    array_reserve((void *)&(array).at, &(array).capacity, wanted, sizeof *(array).at)

#define ARRAY_PUSH(array, ...) \
    (ARRAY_RESERVE(array, (array).count + 1ULL) && ((array).at[(array).count++] = (__VA_ARGS__), 1))

#define ARRAY_INSERT(array, index, ...)                                     \
    (ARRAY_RESERVE(array, (array).count + 1ULL) &&                          \
     (memmove((void *)&(array).at[(index) + 1], (void *)&(array).at[index], \
              ((array).count++ - (index)) * sizeof *(array).at),            \
      (array).at[index] = (__VA_ARGS__), 1))

/* Removes one element and keeps the order of the rest. */
#define ARRAY_REMOVE(array, index)                                        \
    memmove((void *)&(array).at[index], (void *)&(array).at[(index) + 1], \
            (--(array).count - (index)) * sizeof *(array).at)

#define ARRAY_FREE(array) \
    (free((void *)(array).at), (array).at = NULL, (array).count = (array).capacity = 0)

/* Points `item` at each element in turn. The array must not grow meanwhile. */
#define EACH(item, array)                            \
    for (__typeof__(*(array).at) *item = (array).at; \
         (item) && (item) < (array).at + (array).count; (item)++)

/* `at` is the address of the array's pointer, whatever its type. */
bool array_reserve(void *at, uint32_t *capacity, uint64_t wanted, size_t element_size);
