#include "base/array.h"

#include <stdlib.h>
#include <string.h>

bool array_grow(void *items, size_t *capacity, size_t wanted, size_t item_bytes,
                struct rtfit_error *error)
{
    size_t grown = *capacity < 4 ? 8 : *capacity * 2;
    void *block;

    if (grown < wanted)
        grown = wanted;
    memcpy(&block, items, sizeof(block));
    block = reallocarray(block, grown, item_bytes);
    if (!block)
        return FAIL_NO_MEMORY(error);
    memcpy(items, &block, sizeof(block));
    *capacity = grown;
    return true;
}
