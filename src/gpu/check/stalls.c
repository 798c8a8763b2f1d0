/*
 * The stall rule. Nothing in the chip waits for a result that takes a fixed time, so on every path
 * the stall counts from its instruction up to each use must add up to that time.
 */
#include "gpu/check/checker.h"
#include "gpu/check/latency.h"
#include "gpu/check/pending.h"

/* From this count on, the encoding has no meaning unless the warp yields. */
#define LONG_STALL 12
/* A count of 0 drains the pipelines, which outlasts any result. */
#define DRAIN_CYCLES 64
/* A scoreboard is raised one cycle after its instruction issues. */
#define SCOREBOARD_CYCLES 2

/* A result on its way. */
struct flight {
    struct checker *checker;
    const struct code *code;
    uint32_t writer;
    unsigned longest;
};

static unsigned cycles_of(const struct step *step)
{
    return step->control.stall_cycles ? step->control.stall_cycles : DRAIN_CYCLES;
}

static void report_early(const struct flight *flight, uint32_t index, const char *verb,
                         unsigned place, unsigned cycles, unsigned needed)
{
    REPORT_STEP(flight->checker, STALL, flight->code, index,
                "%s %s %u cycle%s after the instruction at 0x%04x, whose result takes %u", verb,
                place_name(place).text, cycles, cycles == 1 ? "" : "s", flight->writer * STEP_BYTES,
                needed);
}

static void check_use(const struct flight *flight, const struct places *result, uint32_t index,
                      unsigned cycles)
{
    const struct shape *writer = flight->code->steps[flight->writer].shape;
    const struct shape *user = flight->code->steps[index].shape;

    for (unsigned place = places_next_common(result, &user->reads, 0); place != NO_PLACE;
         place = places_next_common(result, &user->reads, place + 1)) {
        unsigned needed = latency_to_read(writer, user, place, flight->checker->sm);

        if (cycles < needed)
            report_early(flight, index, "reads", place, cycles, needed);
    }
    unsigned place = places_next_common(result, &user->writes, 0);
    unsigned needed = place == NO_PLACE ? 0 : latency_to_overwrite(writer, user, place);

    if (cycles < needed)
        report_early(flight, index, "overwrites", place, cycles, needed);
}

static void follow(const struct flight *flight, struct places result, uint32_t index,
                   unsigned cycles);

static void follow_return(const struct flight *flight, const struct places *result, uint32_t index,
                          unsigned cycles)
{
    const struct code *code = flight->code;

    if (cycles >= flight->longest)
        return;
    uint32_t routine = code_routine_of(code, index);

    for (uint32_t i = 0; i < code->block_count; i++) {
        const struct step *last = &code->steps[code->order[code->blocks[i].end - 1]];

        if (last->call == CALL_INSIDE &&
            code->blocks[code->steps[last->target].block].routine == routine)
            follow(flight, *result, last->next, cycles);
    }
}

/* Takes every way on from a step but the plainest, which it returns. */
static uint32_t branch_out(const struct flight *flight, const struct places *result, uint32_t index,
                           unsigned cycles)
{
    const struct step *step = &flight->code->steps[index];

    if (step->shape->flow == RTFIT_SASS_FLOW_NEXT)
        return step->next;
    const struct rtfit_cubin_jump_table *table = code_jump_table(flight->code, index);

    for (size_t i = 0; table && i < table->target_count; i++)
        follow(flight, *result, code_step_at(flight->code, table->targets[i]), cycles);
    if (step->shape->flow == RTFIT_SASS_FLOW_RETURN)
        follow_return(flight, result, index, cycles);
    follow(flight, *result, step->target, cycles);
    return step->call != CALL_NONE && !step->shape->conditional ? NO_STEP : step->next;
}

static void follow(const struct flight *flight, struct places result, uint32_t index,
                   unsigned cycles)
{
    while (index != NO_STEP && cycles < flight->longest) {
        const struct step *step = &flight->code->steps[index];
        const struct shape *shape = step->shape;

        if (places_meet(&result, &shape->reads) || places_meet(&result, &shape->writes)) {
            check_use(flight, &result, index, cycles);
            if (!shape->conditional)
                places_remove(&result, &shape->writes);
        }
        cycles += cycles_of(step);
        index = branch_out(flight, &result, index, cycles);
    }
}

static void check_count(struct checker *checker, const struct code *code, uint32_t index)
{
    const struct step *step = &code->steps[index];
    unsigned raised = (1U << step->control.write_scoreboard | 1U << step->control.read_scoreboard);
    unsigned cycles = cycles_of(step);

    if (step->control.yield && cycles >= LONG_STALL)
        REPORT_STEP(checker, STALL, code, index,
                    "a stall count of %u has no meaning unless the warp yields",
                    step->control.stall_cycles);
    if (cycles < step->shape->least_stall)
        REPORT_STEP(checker, STALL, code, index, "stalls for %u, and needs at least %u", cycles,
                    step->shape->least_stall);
    if (cycles < SCOREBOARD_CYCLES && step->next != NO_STEP &&
        (code->steps[step->next].control.wait_mask & raised))
        REPORT_STEP(
            checker, STALL, code, step->next,
            "waits for a scoreboard 1 cycle after the instruction at 0x%04x, which takes %u "
            "to raise it",
            index * STEP_BYTES, SCOREBOARD_CYCLES);
}

void check_stalls(struct checker *checker, const struct code *code)
{
    for (uint32_t i = 0; i < code->order_count; i++) {
        uint32_t index = code->order[i];
        const struct step *step = &code->steps[index];
        struct flight flight = {checker, code, index, longest_latency(step->shape)};

        check_count(checker, code, index);
        if (step->shape->unit == UNIT_MATRIX && step->control.write_scoreboard < SCOREBOARD_COUNT)
            continue;
        if (cycles_of(step) < flight.longest)
            follow(&flight, step->shape->writes, step->next, cycles_of(step));
    }
}
