/* The part of charges.h that a gated process has too. It needs only base/number.c. */
#include "bandwidth/charges.h"

uint64_t charges_largest(const struct charge *charges, size_t count)
{
    uint64_t largest = 0;

    for (size_t i = 0; i < count; i++)
        largest = max_u64(largest, charges[i].bytes);
    return largest;
}

bool charges_find(const struct charge *charges, size_t count, uint64_t name_hash, uint64_t size,
                  uint64_t *bytes)
{
    size_t low = 0;
    size_t high = count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct charge *charge = &charges[middle];

        if (charge->name_hash == name_hash && charge->size == size) {
            *bytes = charge->bytes;
            return true;
        }
        if (charge->name_hash < name_hash ||
            (charge->name_hash == name_hash && charge->size < size))
            low = middle + 1;
        else
            high = middle;
    }
    *bytes = charges_largest(charges, count);
    /* The nearest smaller launch says most, since a small one is mostly fixed costs. */
    if (low > 0 && charges[low - 1].name_hash == name_hash && charges[low - 1].size > 0)
        *bytes = max_u64(*bytes, scale_up_u64(charges[low - 1].bytes, size, charges[low - 1].size));
    return false;
}
