/* Writes addresses into a rewritten image: see rtfit/gpu_rewrite.h. */
#include <inttypes.h>
#include <string.h>

#include "gpu/binary/bytes.h"
#include "gpu/patch/assembler.h"
#include "gpu/patch/variables.h"

#define PROBE_NUMBERS (UINT32_C(1) << 24)

size_t rtfit_record_bytes(const struct rtfit_record *record)
{
    size_t words = (size_t)__builtin_popcount(record->mask) * (record->probe_and_words & 0xff);

    return sizeof(*record) + (words + 1) / 2 * sizeof(uint64_t);
}

static bool check_address(uint64_t address, const char *what, struct rtfit_error *error)
{
    return (address != 0 && address % sizeof(uint64_t) == 0) ||
           FAIL(error, "the probes need %s, at an address that is a multiple of 8", what);
}

static bool check_ring(const struct rtfit_rewrite_info *info,
                       const struct rtfit_rewrite_binding *binding, struct rtfit_error *error)
{
    uint32_t capacity = binding->ring_capacity;
    uint64_t bytes = sizeof(struct rtfit_ring_header) + capacity + RTFIT_RECORD_MAX_BYTES;

    if (!check_address(binding->ring, "a ring", error))
        return false;
    if (capacity < 2 * RTFIT_RECORD_MAX_BYTES || (capacity & (capacity - 1)) != 0)
        return FAIL(error, "the ring's capacity must be a power of two, and at least %d bytes",
                    2 * RTFIT_RECORD_MAX_BYTES);
    if (binding->ring >> 32 != (binding->ring + bytes - 1) >> 32)
        return FAIL(error, "the ring must not cross a multiple of 4 GiB");
    if (binding->first_probe_number == 0 ||
        !range_fits(binding->first_probe_number, info->probe_count, PROBE_NUMBERS))
        return FAIL(error, "probes must have numbers from 1 to %" PRIu32, PROBE_NUMBERS - 1);
    return true;
}

static bool check_binding(const struct rtfit_rewrite_info *info,
                          const struct rtfit_rewrite_binding *binding, struct rtfit_error *error)
{
    unsigned kinds = 0;

    for (size_t i = 0; i < info->slot_count; i++) {
        const struct rtfit_rewrite_slot *slot = &info->slots[i];

        if (slot->kind > SLOT_PROBE || !range_fits(slot->at, sizeof(uint32_t), info->image_bytes))
            return FAIL(error, "the rewrite is damaged: slot %zu is not one of its image", i);
        kinds |= 1U << slot->kind;
    }
    return (!(kinds >> SLOT_COUNTER_LOW & 1) ||
            check_address(binding->counters, "counters", error)) &&
           (!(kinds >> SLOT_CONTROL_LOW & 1) ||
            check_address(binding->control, "a control block", error)) &&
           (!(kinds >> SLOT_RING_LOW & 1) || check_ring(info, binding, error));
}

static uint32_t slot_value(const struct rtfit_rewrite_slot *slot,
                           const struct rtfit_rewrite_binding *binding)
{
    uint64_t counter = binding->counters + (uint64_t)slot->addend * sizeof(uint64_t);
    const uint64_t values[] = {
        [SLOT_COUNTER_LOW] = counter,
        [SLOT_COUNTER_HIGH] = counter >> 32,
        [SLOT_CONTROL_LOW] = binding->control,
        [SLOT_CONTROL_HIGH] = binding->control >> 32,
        [SLOT_RING_LOW] = binding->ring,
        [SLOT_RING_HIGH] = binding->ring >> 32,
        [SLOT_RING_MASK] = binding->ring_capacity - 1,
        [SLOT_PROBE] = slot->addend + (binding->first_probe_number << 8),
    };

    return (uint32_t)values[slot->kind];
}

bool rtfit_rewrite_bind(const struct rtfit_rewrite_info *info,
                        const struct rtfit_rewrite_binding *binding, void *image,
                        struct rtfit_error *error)
{
    struct rtfit_rewrite_binding known = {0};

    memcpy(&known, binding, binding->size < sizeof(known) ? binding->size : sizeof(known));
    if (!check_binding(info, &known, error))
        return false;
    memcpy(image, info->image, info->image_bytes);
    for (size_t i = 0; i < info->slot_count; i++) {
        uint32_t value = slot_value(&info->slots[i], &known);

        memcpy((uint8_t *)image + info->slots[i].at, &value, sizeof(value));
    }
    return !known.find_variable || variables_share(info, &known, image, error);
}
