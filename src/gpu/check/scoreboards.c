/*
 * The scoreboard rule: nothing touches a register that an asynchronous instruction has yet to
 * write, or overwrites one that it has yet to read.
 */
#include "gpu/check/pending.h"
#include "gpu/check/solver.h"

struct context {
    struct checker *checker;
    const struct code *code;
    /* The scoreboards that some DEPBAR counts. */
    unsigned counted;
};

static void report_access(const struct context *context, uint32_t index,
                          const struct access *access, unsigned place, const char *verb)
{
    const char *late = access->writes ? "write" : "read";
    unsigned scoreboards = access->ended_by & ALL_SCOREBOARDS;

    if (scoreboards)
        REPORT_STEP(context->checker, SCOREBOARD, context->code, index,
                    "%s %s, which an earlier instruction has yet to %s: wait for scoreboard %d",
                    verb, place_name(place).text, late, __builtin_ctz(scoreboards));
    else
        REPORT_STEP(
            context->checker, SCOREBOARD, context->code, index,
            "%s %s, which an earlier instruction has yet to %s, and no scoreboard says when", verb,
            place_name(place).text, late);
}

static void find_conflicts(const struct context *context, const struct pending *pending,
                           uint32_t index)
{
    const struct shape *shape = context->code->steps[index].shape;

    for (size_t i = 0; i < pending->count; i++) {
        const struct access *access = &pending->accesses[i];
        unsigned read = places_next_common(&access->places, &shape->reads, 0);
        unsigned written = places_next_common(&access->places, &shape->writes, 0);

        if (access_is_apart(access, &context->code->steps[index]))
            continue;
        if (access->writes && read != NO_PLACE && !access_feeds(access, shape))
            report_access(context, index, access, read, "reads");
        else if (written != NO_PLACE && !access_precedes(access, shape))
            report_access(context, index, access, written, "overwrites");
    }
}

static void walk(void *opaque, void *state, const struct block *block)
{
    const struct context *context = opaque;
    struct pending *pending = state;

    for (uint32_t i = block->begin; i < block->end; i++) {
        uint32_t index = context->code->order[i];
        const struct step *step = &context->code->steps[index];
        const struct shape *shape = step->shape;
        unsigned predicates = (uint8_t)shape->writes.words[PLACE_PREDICATE / 64];

        if (step->control.wait_mask)
            pending_wait(pending, step->control.wait_mask);
        if (shape->role == ROLE_COUNTED_WAIT || shape->role == ROLE_WARPGROUP_WAIT)
            pending_count_down(pending, shape);
        if (places_meet(&pending->written, &shape->reads) ||
            places_meet(&pending->touched, &shape->writes))
            find_conflicts(context, pending, index);
        if (step_is_asynchronous(step))
            pending_begin(pending, step, context->counted);
        if (shape->blocking && !shape->conditional)
            pending_drain_sources(pending);
        if ((pending->guards & predicates) && !step->inserted)
            pending_forget_guards(pending, predicates);
        if (pending->overflowed)
            REPORT_STEP(context->checker, UNKNOWN, context->code, index,
                        "too many accesses are under way here to follow them all");
    }
}

static size_t state_bytes(const void *state)
{
    return offsetof(struct pending, accesses) +
           ((const struct pending *)state)->count * sizeof(struct access);
}

static bool merge(void *context, void *into, const void *from)
{
    (void)context;
    return pending_merge(into, from);
}

static void enter(void *context, void *state, uint32_t call)
{
    (void)context;
    (void)call;
    pending_enter(state);
}

static void leave(void *context, void *state, const void *at_return, uint32_t call)
{
    (void)context;
    (void)call;
    pending_leave(state, at_return);
}

static void check_field(struct checker *checker, const struct code *code, uint32_t index,
                        unsigned scoreboard, unsigned field)
{
    if (scoreboard == SCOREBOARD_COUNT)
        REPORT_STEP(checker, SCOREBOARD, code, index, "names scoreboard 6, and the last is 5");
    else if (code->steps[index].shape->barred_scoreboards & field)
        REPORT_STEP(checker, SCOREBOARD, code, index,
                    "has a %s scoreboard, which this instruction may not have",
                    field == BARS_WRITE ? "write" : "read");
}

void check_scoreboard_fields(struct checker *checker, const struct code *code)
{
    for (uint32_t i = 0; i < code->count; i++) {
        const struct rtfit_sass_control *control = &code->steps[i].control;

        if (control->write_scoreboard != RTFIT_SASS_NO_SCOREBOARD)
            check_field(checker, code, i, control->write_scoreboard, BARS_WRITE);
        if (control->read_scoreboard != RTFIT_SASS_NO_SCOREBOARD)
            check_field(checker, code, i, control->read_scoreboard, BARS_READ);
    }
}

void check_scoreboards(struct checker *checker, const struct code *code)
{
    static const struct analysis analysis = {
        sizeof(struct pending), state_bytes, merge, walk, enter, leave,
    };
    static const struct pending nothing;
    struct context context = {checker, code};

    for (uint32_t i = 0; i < code->order_count; i++)
        context.counted |= code->steps[code->order[i]].shape->counted;
    solve(checker, code, &analysis, &context, &nothing, &nothing);
}
