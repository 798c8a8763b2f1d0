/* Turns addresses into host memory, and stops at any that is out of bounds or misaligned. */
#include <inttypes.h>
#include <string.h>

#include "machine.h"

static bool contains(const struct extent *extent, uint64_t address, unsigned bytes)
{
    return address - extent->address < extent->bytes &&
           address - extent->address + bytes <= extent->bytes;
}

static uint8_t *within(struct warp *warp, const struct extent *extent, const char *what,
                       uint64_t address, unsigned bytes)
{
    if (!contains(extent, address, bytes))
        fault(warp, "%u bytes at %#" PRIx64 " are out of bounds: %s has %" PRIu64 " from %#" PRIx64,
              bytes, address, what, extent->bytes, extent->address);
    return extent->contents + (address - extent->address);
}

static uint8_t *locate_global(struct warp *warp, uint64_t address, unsigned bytes)
{
    struct machine *machine = warp->machine;

    for (size_t i = 0; i < CACHED_EXTENTS; i++) {
        if (contains(&machine->extents[i], address, bytes))
            return machine->extents[i].contents + (address - machine->extents[i].address);
    }
    struct extent *extent = &machine->extents[machine->next_extent++ % CACHED_EXTENTS];

    if (!machine->program->memory.find(address, extent))
        fault(warp, "%#" PRIx64 " is out of bounds: it is in no allocation", address);
    return within(warp, extent, "its allocation", address, bytes);
}

enum rtfit_sass_space generic_space(uint64_t address)
{
    if (address >> 32 == SHARED_WINDOW >> 32)
        return RTFIT_SASS_SPACE_SHARED;
    return address >> 32 == LOCAL_WINDOW >> 32 ? RTFIT_SASS_SPACE_LOCAL : RTFIT_SASS_SPACE_GLOBAL;
}

uint8_t *locate(struct warp *warp, size_t operand, unsigned lane, unsigned bytes)
{
    const struct machine *machine = warp->machine;
    uint64_t address = warp->values[lane][operand];
    unsigned space = warp->step->instruction.operands[operand].space;

    if (address % bytes)
        fault(warp, "%#" PRIx64 " is not aligned to %u bytes", address, bytes);
    if (space == RTFIT_SASS_SPACE_GENERIC)
        space = generic_space(address);
    if (space == RTFIT_SASS_SPACE_GLOBAL)
        return locate_global(warp, address, bytes);
    if (space == RTFIT_SASS_SPACE_SHARED) {
        struct extent shared = {0, machine->shared_bytes, warp->block->shared};

        return within(warp, &shared, "shared memory", (uint32_t)address, bytes);
    }
    struct extent stack = {STACK_TOP - machine->local_bytes, machine->local_bytes,
                           warp->local + lane * machine->local_bytes};

    return within(warp, &stack, "the stack", (uint32_t)address, bytes);
}

uint64_t read_constant(struct warp *warp, unsigned bank, uint64_t offset, unsigned bytes)
{
    struct extent extent = {0};
    uint64_t value = 0;

    if (bank < RTFIT_CONSTANT_BANKS)
        extent = warp->machine->banks[bank];
    extent.address = 0;
    if (offset % bytes)
        fault(warp, "the constant at %#" PRIx64 " is not aligned to %u bytes", offset, bytes);
    memcpy(&value, within(warp, &extent, "its constant bank", offset, bytes), bytes);
    return value;
}
