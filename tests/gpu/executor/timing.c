/*
 * Asynchronous instructions, as late as a GPU may make them: until a scoreboard says otherwise,
 * their sources have not been read and their results have not arrived. Touching either is a fault.
 */
#include <inttypes.h>
#include <string.h>

#include "machine.h"

#define SCOREBOARDS 6
/* A scoreboard is not yet raised in the cycle after its instruction issues. */
#define SCOREBOARD_DELAY_CYCLES 2

static bool ends_in_order(const struct flight *flight)
{
    enum queue queue = flight->step->queue;

    return queue == QUEUE_SHARED || queue == QUEUE_MATH || queue == QUEUE_DOUBLE;
}

static bool start_in_order(enum queue a, enum queue b)
{
    return a == b && a != QUEUE_OTHER;
}

static void finish_copies(struct warp *warp, size_t count)
{
    for (; warp->finished_copies < count; warp->finished_copies++) {
        const struct copy *copy = &warp->copies.items[warp->finished_copies];

        memcpy(copy->to, copy->bytes, copy->size);
    }
}

/* What is known of one flight also tells about those before it in its queue. */
static void settle(struct warp *warp, size_t index, bool written)
{
    struct flight *flights = warp->flights.items;
    enum queue queue = flights[index].step->queue;

    for (size_t i = 0; i < index; i++) {
        if (start_in_order(flights[i].step->queue, queue))
            flights[i].reading = false;
        if (written && flights[i].step->queue == queue && ends_in_order(&flights[i]))
            flights[i].writing = false;
    }
    flights[index].reading = false;
    if (written) {
        flights[index].writing = false;
        finish_copies(warp, flights[index].copies_before);
    }
}

static bool holds(const struct flight *flight, unsigned scoreboard)
{
    const struct rtfit_sass_control *control = &flight->step->instruction.control;

    return (flight->writing && control->write_scoreboard == scoreboard) ||
           (flight->reading && control->read_scoreboard == scoreboard);
}

/* While a flight holds a scoreboard, so do the later ones of its opcode. Others may overtake it. */
static unsigned holders_behind(const struct warp *warp, size_t index, unsigned scoreboard)
{
    const struct flight *flights = warp->flights.items;
    unsigned count = 0;

    for (size_t i = index + 1; i < warp->flights.count; i++)
        count += holds(&flights[i], scoreboard) &&
                 flights[i].step->operation == flights[index].step->operation;
    return count;
}

static void drop_settled(struct warp *warp)
{
    size_t kept = 0;

    for (size_t i = 0; i < warp->flights.count; i++) {
        if (warp->flights.items[i].reading || warp->flights.items[i].writing)
            warp->flights.items[kept++] = warp->flights.items[i];
    }
    warp->flights.count = kept;
}

void timing_wait(struct warp *warp, unsigned scoreboard, unsigned left)
{
    for (size_t i = 0; i < warp->flights.count; i++) {
        const struct flight *flight = &warp->flights.items[i];

        if (holds(flight, scoreboard) &&
            warp->cycle >= flight->issue_cycle + SCOREBOARD_DELAY_CYCLES &&
            (left == 0 || holders_behind(warp, i, scoreboard) >= left))
            settle(warp, i, flight->step->instruction.control.write_scoreboard == scoreboard);
    }
    drop_settled(warp);
}

/* Names a register that is in both sets. A thread's own count only where `same_threads`. */
static bool overlap(const struct rtfit_sass_registers *a, const struct rtfit_sass_registers *b,
                    bool same_threads, char name[8])
{
    for (int word = 0; same_threads && word < 4; word++) {
        if (a->general[word] & b->general[word])
            return snprintf(name, 8, "R%d",
                            64 * word + __builtin_ctzll(a->general[word] & b->general[word]));
    }
    if (same_threads && (a->predicates & b->predicates))
        return snprintf(name, 8, "P%d", __builtin_ctz(a->predicates & b->predicates));
    if (a->uniform & b->uniform)
        return snprintf(name, 8, "UR%d", __builtin_ctzll(a->uniform & b->uniform));
    return false;
}

/* An atomic's predicate tells about its address, and comes as soon as that has been read. */
static struct rtfit_sass_registers awaited_results(const struct flight *flight)
{
    struct rtfit_sass_registers results = flight->step->writes;

    if (!flight->reading && (flight->step->instruction.properties & RTFIT_SASS_ATOMIC))
        results.predicates = 0;
    return results;
}

static void check_flight(struct warp *warp, const struct flight *flight)
{
    const struct step *step = warp->step, *other = flight->step;
    bool shared = warp->enabled & flight->lanes;
    bool written_after = step->queue == other->queue && ends_in_order(flight);
    struct rtfit_sass_registers sources = other->reads, results = awaited_results(flight);
    const char *problem = NULL;
    char name[8];

    /* Predicates and uniform registers are read as an instruction issues. */
    sources.predicates = 0;
    sources.uniform = 0;
    if (flight->writing && overlap(&step->reads, &results, shared, name))
        problem = "is read before it arrives from";
    else if (flight->writing && !written_after && overlap(&step->writes, &results, shared, name))
        problem = "is written before it arrives from";
    else if (flight->reading && !start_in_order(step->queue, other->queue) &&
             overlap(&step->writes, &sources, shared, name))
        problem = "is written before it has been read by";
    if (problem)
        fault(warp, "%s %s the %s at /*%04" PRIx64 "*/", name, problem, other->mnemonic,
              other->instruction.offset);
}

static void check_guard(struct warp *warp, const struct flight *flight)
{
    const struct rtfit_sass_instruction *instruction = &warp->step->instruction;

    if (flight->writing && (flight->lanes & warp->active) &&
        !(instruction->properties & RTFIT_SASS_UNIFORM) &&
        (awaited_results(flight).predicates >> instruction->guard & 1))
        fault(warp, "its guard is read before it arrives from the %s at /*%04" PRIx64 "*/",
              flight->step->mnemonic, flight->step->instruction.offset);
}

void timing_issue(struct warp *warp)
{
    for (unsigned scoreboard = 0; scoreboard < SCOREBOARDS; scoreboard++) {
        if (warp->step->instruction.control.wait_mask >> scoreboard & 1)
            timing_wait(warp, scoreboard, 0);
    }
    for (size_t i = 0; i < warp->flights.count; i++) {
        const struct flight *flight = &warp->flights.items[i];

        check_guard(warp, flight);
        if (warp->enabled && flight->lanes)
            check_flight(warp, flight);
    }
}

/* A loop that never waits would otherwise gather flights without end. */
static void merge_oldest(struct warp *warp, struct flight *newest)
{
    for (size_t i = 0; i < warp->flights.count; i++) {
        struct flight *old = &warp->flights.items[i];

        if (old->step == newest->step) {
            newest->lanes |= old->lanes;
            old->reading = old->writing = false;
            drop_settled(warp);
            return;
        }
    }
}

static void start_flight(struct warp *warp)
{
    const struct step *step = warp->step;
    bool commits = strcmp(step->mnemonic, "LDGDEPBAR") == 0;
    bool counted = step->instruction.control.write_scoreboard != RTFIT_SASS_NO_SCOREBOARD;
    bool has_result = step->instruction.operand_count > 0 &&
                      step->instruction.operands[0].kind != RTFIT_SASS_ADDRESS &&
                      operand_has(step, 0, RTFIT_SASS_WRITTEN);
    struct flight flight = {step, warp->enabled, true, counted || has_result, warp->cycle};
    struct rtfit_error error;

    if (commits)
        flight.copies_before = warp->copies.count;
    else if (!counted || warp->flights.count > 128)
        merge_oldest(warp, &flight);
    if (!ARRAY_PUSH(&warp->flights, flight, &error))
        fault(warp, "%s", error.message);
}

void timing_retire(struct warp *warp)
{
    unsigned stall = warp->step->instruction.control.stall_cycles;

    if (warp->step->queue != QUEUE_NONE)
        start_flight(warp);
    warp->cycle += stall ? stall : 1;
}
