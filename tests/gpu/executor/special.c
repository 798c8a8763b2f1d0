/* The special registers. */
#include <string.h>

#include "machine.h"

static uint64_t special_value(struct warp *warp, const char *name, unsigned lane)
{
    const struct machine *machine = warp->machine;
    const uint32_t *shape = machine->launch->block, *position = warp->block->position;
    uint32_t thread = warp->index * LANES + lane, own = 1U << lane;
    const struct {
        const char *name;
        uint64_t value;
    } specials[] = {
        {"SR_TID.X", thread % shape[0]},
        {"SR_CTAID.X", position[0]},
        {"SR_LANEID", lane},
        {"SRZ", 0},
        {"SR_TID", thread % shape[0] | (thread / shape[0] % shape[1]) << 16 |
                       (thread / shape[0] / shape[1]) << 26},
        {"SR_TID.Y", thread / shape[0] % shape[1]},
        {"SR_TID.Z", thread / shape[0] / shape[1]},
        {"SR_CTAID.Y", position[1]},
        {"SR_CTAID.Z", position[2]},
        {"SR_EQMASK", own},
        {"SR_LTMASK", own - 1},
        {"SR_LEMASK", own | (own - 1)},
        {"SR_GTMASK", ~(own | (own - 1))},
        {"SR_GEMASK", ~(own - 1)},
        {"SR_CgaCtaId", 0},
        {"SR_SWINHI", SHARED_WINDOW >> 32},
        {"SR_LWINHI", LOCAL_WINDOW >> 32},
        {"SR_LMEMHIOFF", STACK_TOP - machine->local_bytes},
        /* Each resident block has a multiprocessor to itself. */
        {"SR_VIRTUALSMID", (uint64_t)(warp->block - machine->blocks)},
        {"SR_VIRTID", warp->index << 8 | lane},
        {"SR_CLOCKLO", machine->instructions},
        {"SR_CLOCKHI", machine->instructions >> 32},
        /* In nanoseconds, at about the speed that the executor runs. */
        {"SR_GLOBALTIMERLO", machine->instructions * 256},
        {"SR_GLOBALTIMERHI", machine->instructions * 256 >> 32},
    };

    for (size_t i = 0; i < COUNT_OF(specials); i++) {
        if (strcmp(specials[i].name, name) == 0)
            return specials[i].value;
    }
    fault(warp, "the executor does not know %s", name);
}

static void read_special(struct warp *warp)
{
    const char *name = rtfit_sass_operand_name(&warp->step->instruction, 1);

    EACH_LANE (lane, warp->enabled)
        warp->values[lane][0] = special_value(warp, name, lane);
}

const struct operation special_operations[] = {
    {"S2R", "", .run = read_special, QUEUE_OTHER},
    {"S2UR", "", .run = read_special, QUEUE_OTHER},
    {"CS2R", "32", .run = read_special},
    {0},
};
