/* Fetches and runs one warp's instructions. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "machine.h"

/* Short and odd, so that warps interleave at ever different places. */
#define SLICE_INSTRUCTIONS 37
/* The compiler never names the last two registers of a kernel's count, unless that is 255. */
#define RESERVED_REGISTERS 2

void fault(struct warp *warp, const char *format, ...)
{
    struct machine *machine = warp->machine;
    const uint32_t *position = warp->block->position;
    size_t routine = (warp->pc - CODE_BASE) >> CODE_WINDOW_BITS;
    char reason[512], text[RTFIT_SASS_TEXT_BYTES] = "";
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(reason, sizeof(reason), format, arguments);
    va_end(arguments);
    if (warp->step)
        rtfit_sass_print(&warp->step->instruction, text);
    error_set(machine->error, 0, "%s /*%04" PRIx64 "*/ %s: %s (block %u,%u,%u, warp %u, mask %08x)",
              machine->program->routines[routine].function->name, warp->pc - code_address(routine),
              text, reason, position[0], position[1], position[2], warp->index, warp->active);
    longjmp(machine->stop, 1);
}

void warp_start(struct warp *warp, uint32_t lanes)
{
    const struct machine *machine = warp->machine;

    for (unsigned i = 0; i < machine->launch->kernel->registers && i < RTFIT_SASS_RZ; i++) {
        for (unsigned lane = 0; lane < LANES; lane++)
            warp->registers[i][lane] = POISON + 0x01010101 * i + lane;
    }
    for (unsigned i = 0; i < RTFIT_SASS_URZ; i++)
        warp->uniform_registers[i] = POISON + i;
    /* sm_87 kernels reset the convergence barriers unless UR2 is set. Both ways should run. */
    if (machine->sm == 87)
        warp->uniform_registers[2] = warp->index % 2;
    for (unsigned i = 0; i <= RTFIT_SASS_PT; i++) {
        warp->predicates[i] = i == RTFIT_SASS_PT ? UINT32_MAX : POISON >> i;
        warp->uniform_predicates[i] = i == RTFIT_SASS_PT || (i + warp->index) % 2;
    }
    memset(warp->barriers, 0, sizeof(warp->barriers));
    memset(warp->producers, 0, sizeof(warp->producers));
    memset(warp->local, (uint8_t)POISON, LANES * machine->local_bytes);
    warp->flights.count = warp->copies.count = warp->finished_copies = 0;
    warp->alive = lanes;
    warp->pc = code_address(machine->launch->kernel->index);
    warp->splits[0] = (struct split){lanes, warp->pc};
    warp->split_count = 1;
}

static void decode(struct warp *warp, const struct routine *routine, uint64_t offset,
                   struct step **slot)
{
    struct rtfit_error error;

    warp->step = *slot = calloc(1, sizeof(**slot));
    if (!*slot)
        fault(warp, "out of memory");
    rtfit_sass_decode(warp->machine->program->isa, routine->function->code + offset, offset,
                      &(*slot)->instruction);
    if (!step_prepare(*slot, warp->machine->sm, &error)) {
        (*slot)->operation = NULL;
        fault(warp, "%s", error.message);
    }
}

/* A fault here names the instruction before, which led to the bad address. */
static struct step *fetch(struct warp *warp, uint64_t pc)
{
    const struct program *program = warp->machine->program;
    uint64_t index = (pc - CODE_BASE) >> CODE_WINDOW_BITS;
    uint64_t offset = pc - code_address(index);

    if (index >= rtfit_cubin_function_count(program->cubin) ||
        offset >= program->routines[index].function->code_bytes ||
        offset % RTFIT_SASS_INSTRUCTION_BYTES)
        fault(warp, "there is no instruction at %#" PRIx64, pc);
    struct step **slot = &program->routines[index].steps[offset / RTFIT_SASS_INSTRUCTION_BYTES];

    warp->pc = pc;
    if (!*slot || !(*slot)->operation) {
        free(*slot);
        decode(warp, &program->routines[index], offset, slot);
    }
    warp->step = *slot;
    return *slot;
}

static void check_limits(struct warp *warp)
{
    const struct launch *launch = warp->machine->launch;
    unsigned allowed = launch->kernel->registers, needed = warp->step->register_count;

    if (needed && needed + RESERVED_REGISTERS > allowed && allowed < RTFIT_SASS_RZ)
        fault(warp, "R%u is beyond the kernel's %u registers, of which %d are reserved", needed - 1,
              allowed, RESERVED_REGISTERS);
    if (++warp->machine->instructions > launch->instruction_limit)
        fault(warp, "the kernel has not ended after %" PRIu64 " warp instructions",
              launch->instruction_limit);
}

static void perform(struct warp *warp, const struct step *step)
{
    operands_read(warp);
    if (step->operation->compute) {
        EACH_LANE (lane, warp->enabled)
            step->operation->compute(step, warp->values[lane]);
    } else if (step->operation->run) {
        step->operation->run(warp);
    }
    operands_write(warp);
}

static void run_instruction(struct warp *warp)
{
    struct split *split = &warp->splits[0];
    struct step *step = fetch(warp, split->pc);

    split->pc += RTFIT_SASS_INSTRUCTION_BYTES;
    warp->active = split->lanes;
    warp->enabled = guard_lanes(warp);
    step->warps++;
    step->threads += (unsigned)__builtin_popcount(warp->active);
    step->enabled_threads += (unsigned)__builtin_popcount(warp->enabled);
    check_limits(warp);
    timing_issue(warp);
    latency_check(warp);
    if (warp->enabled)
        perform(warp, step);
    latency_note(warp);
    timing_retire(warp);
}

bool warp_run(struct warp *warp)
{
    unsigned done = 0;

    for (; done < SLICE_INSTRUCTIONS && splits_choose(warp); done++)
        run_instruction(warp);
    return done > 0;
}
