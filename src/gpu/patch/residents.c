/*
 * A quarter of a trace probe computes what never changes for a thread. A kernel with several such
 * probes does that once, at entry, where it has fresh registers to spare and no other code runs.
 */
#include "gpu/patch/probes.h"

#define RESIDENT_COUNT 9
/* What a probe takes where no register is dead. */
#define SCRATCH_COUNT 12

void identity_load(struct assembler *code, unsigned pair, unsigned half)
{
    asm_special(code, pair, half == 0 ? SPECIAL_BLOCK_X : SPECIAL_BLOCK_Z);
    asm_special(code, pair + 1, half == 0 ? SPECIAL_BLOCK_Y : SPECIAL_THREAD);
}

static bool traces_often(const struct rtfit_patch *patch)
{
    size_t traces = 0;

    for (size_t i = 0; i < patch->requests.count; i++) {
        if (patch->requests.items[i].probe.kind == RTFIT_PROBE_CALL)
            return false;
        traces += patch->requests.items[i].probe.kind == RTFIT_PROBE_TRACE;
    }
    return traces > 1;
}

void residents_plan(struct rtfit_patch *patch)
{
    const struct survey *survey = &patch->survey;
    struct residents *residents = &patch->residents;
    unsigned first = (survey->registers + 1) / 2 * 2;

    if (!patch->function->is_kernel || survey->calls_out || survey->resizes_registers ||
        first + RESIDENT_COUNT + SCRATCH_COUNT + RESERVED_REGISTERS > patch->ceilings.preferred ||
        !traces_often(patch))
        return;
    *residents = (struct residents){
        .used = true,
        .identity = first,
        .control = first + 4,
        .ring = first + 6,
        .lower_lanes = first + 8,
    };
    for (unsigned i = 0; i < RESIDENT_COUNT; i++)
        set_add_general(&residents->all, first + i);
    patch->result.needs.registers = first + RESIDENT_COUNT + RESERVED_REGISTERS;
}

void residents_start(struct rtfit_patch *patch)
{
    const struct residents *residents = &patch->residents;
    struct assembler *code = &patch->result.code;

    identity_load(code, residents->identity, 0);
    identity_load(code, residents->identity + 2, 1);
    asm_special(code, residents->lower_lanes, SPECIAL_LOWER_LANES);
    asm_move_address(code, residents->control, SLOT_CONTROL_LOW, 0);
    asm_move_address(code, residents->ring, SLOT_RING_LOW, 0);
}
