#include "base/array.h"

bool array_reserve(void *at, uint32_t *capacity, uint64_t wanted, size_t element_size)
{
    if (wanted <= *capacity)
        return true;
    uint64_t grown = MAX(wanted, *capacity * 2ULL + 4);
    if (grown > UINT32_MAX)
        return false;

    void *elements;
    memcpy((void *)&elements, at, sizeof elements);
    elements = reallocarray(elements, grown, element_size);
    if (!elements)
        return false;
    memcpy(at, (void *)&elements, sizeof elements);
    *capacity = (uint32_t)grown;
    return true;
}
