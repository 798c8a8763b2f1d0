#include "gpu/check/pending.h"

/* Stands for the count of warpgroup operations, as if it were a seventh scoreboard. */
#define WARPGROUP_COUNT (1U << SCOREBOARD_COUNT)
#define MOST_FOLLOWERS 63

static unsigned bit_of(unsigned scoreboard)
{
    return 1U << scoreboard & ALL_SCOREBOARDS;
}

bool step_is_asynchronous(const struct step *step)
{
    const struct shape *shape = step->shape;

    /* The compiler relies on its fixed latency. */
    if (shape->role == ROLE_LOAD_PC)
        return false;
    if (bit_of(step->control.write_scoreboard) | bit_of(step->control.read_scoreboard))
        return true;
    return shape->unit >= UNIT_QUEUED && shape->role != ROLE_SLEEP &&
           (shape->properties & RTFIT_SASS_ASYNCHRONOUS);
}

static unsigned source_queue(unsigned queue)
{
    return queue == QUEUE_GLOBAL ? QUEUE_SHARED : queue;
}

/* Whether an instruction in `queue` does the like of this access only after it. */
static bool keeps_order(const struct access *access, unsigned queue)
{
    if (queue == QUEUE_NONE)
        return false;
    if (!access->writes)
        return access->queue == source_queue(queue);
    if (access->queue == QUEUE_VERDICT)
        return queue == QUEUE_GLOBAL;
    return access->queue == queue && queue != QUEUE_GLOBAL;
}

/*
 * GUARD_ALWAYS for a uniform guard too, and for inserted code: that may borrow a predicate, and
 * the clobber rule sees to it that the program gets it back.
 */
static uint8_t guard_of(const struct step *step)
{
    bool known = !step->inserted && step->shape->guard_place < PLACE_UNIFORM_PREDICATE;

    return known ? step->shape->guard : GUARD_ALWAYS;
}

bool access_is_apart(const struct access *access, const struct step *step)
{
    return access->guard != GUARD_ALWAYS && (access->guard ^ guard_of(step)) == GUARD_INVERTED;
}

bool access_feeds(const struct access *access, const struct shape *shape)
{
    return access->queue == shape->queue &&
           (shape->queue == QUEUE_WARPGROUP || shape->queue == QUEUE_BRANCH);
}

bool access_precedes(const struct access *access, const struct shape *shape)
{
    return keeps_order(access, shape->queue);
}

static void summarise(struct pending *pending)
{
    pending->written = (struct places){0};
    pending->touched = (struct places){0};
    for (size_t i = 0; i < pending->count; i++) {
        places_add(&pending->touched, &pending->accesses[i].places);
        if (pending->accesses[i].writes)
            places_add(&pending->written, &pending->accesses[i].places);
    }
}

/* Returns whether that added anything. */
static bool add(struct pending *pending, const struct access *access)
{
    if (!places_any(&access->places))
        return false;
    pending->guards |= (uint8_t)(1U << access->guard % GUARD_INVERTED);
    places_add(&pending->touched, &access->places);
    if (access->writes)
        places_add(&pending->written, &access->places);
    for (size_t i = 0; i < pending->count; i++) {
        if (pending->accesses[i].key == access->key)
            return places_add(&pending->accesses[i].places, &access->places);
    }
    if (pending->count == MOST_ACCESSES) {
        bool was_whole = !pending->overflowed;

        pending->overflowed = true;
        return was_whole;
    }
    pending->accesses[pending->count++] = *access;
    return true;
}

/* Joins those that have come to end in the same way, and drops the empty ones. */
static void regroup(struct pending *pending)
{
    size_t count = pending->count;

    pending->count = 0;
    pending->guards = 0;
    summarise(pending);
    for (size_t i = 0; i < count; i++) {
        struct access access = pending->accesses[i];

        add(pending, &access);
    }
}

static void end_accesses(struct pending *pending, unsigned emptied, unsigned counted, int64_t left)
{
    uint32_t count = pending->count;

    for (size_t i = count; i-- > 0;) {
        const struct access *access = &pending->accesses[i];

        if ((access->ended_by & emptied) ||
            ((access->counted_on & counted) && access->followers >= left))
            pending->accesses[i] = pending->accesses[--pending->count];
    }
    if (pending->count < count)
        summarise(pending);
}

void pending_forget_guards(struct pending *pending, unsigned predicates)
{
    for (size_t i = 0; i < pending->count; i++) {
        if (predicates >> pending->accesses[i].guard % GUARD_INVERTED & 1)
            pending->accesses[i].guard = GUARD_ALWAYS;
    }
    regroup(pending);
}

void pending_wait(struct pending *pending, unsigned scoreboards)
{
    end_accesses(pending, scoreboards, 0, 0);
}

void pending_drain_sources(struct pending *pending)
{
    for (size_t i = 0; i < pending->count; i++) {
        if (!pending->accesses[i].writes && pending->accesses[i].queue == QUEUE_SHARED)
            pending->accesses[i].places = (struct places){0};
    }
    regroup(pending);
}

void pending_count_down(struct pending *pending, const struct shape *shape)
{
    unsigned counted = shape->role == ROLE_WARPGROUP_WAIT ? WARPGROUP_COUNT : shape->counted;

    if (shape->conditional || (shape->role == ROLE_WARPGROUP_WAIT && !shape->has_literal))
        return;
    end_accesses(pending, shape->drained | (shape->value == 0 ? counted : 0), counted,
                 shape->value);
}

/* Notes that a wait for any of `scoreboards` now shows that the access has ended. */
static void cover(struct access *access, unsigned scoreboards, unsigned counted)
{
    access->ended_by |= (uint8_t)scoreboards;
    if (access->counted_on & scoreboards) {
        if (access->followers < MOST_FOLLOWERS)
            access->followers++;
    } else if (!access->counted_on) {
        access->counted_on = (uint8_t)(scoreboards & counted);
    }
}

/* A predicate that says where an address leads is known as soon as the address has been read. */
static void add_verdict(struct pending *pending, struct access *writes, unsigned after_read)
{
    struct access verdict = {.key = writes->key};

    verdict.places.words[PLACE_PREDICATE / 64] = writes->places.words[PLACE_PREDICATE / 64];
    verdict.queue = QUEUE_VERDICT;
    verdict.ended_by = (uint8_t)after_read;
    places_remove(&writes->places, &verdict.places);
    add(pending, &verdict);
}

void pending_begin(struct pending *pending, const struct step *step, unsigned counted)
{
    const struct shape *shape = step->shape;
    unsigned after_write = bit_of(step->control.write_scoreboard);
    struct access reads = {.guard = guard_of(step), .places = shape->reads};
    struct access writes = {.guard = guard_of(step), .places = shape->writes};
    bool changed = false;

    if (shape->queue == QUEUE_WARPGROUP)
        after_write |= WARPGROUP_COUNT;
    unsigned after_read = after_write | bit_of(step->control.read_scoreboard);

    for (size_t i = 0; after_read && i < pending->count; i++) {
        struct access *access = &pending->accesses[i];
        uint64_t key = access->key;

        if (keeps_order(access, shape->queue))
            cover(access, access->writes ? after_write : after_read, counted);
        changed |= access->key != key;
    }
    if (changed)
        regroup(pending);
    /* Predicates are read at issue, and so are uniform registers, except by a bulk copy. */
    reads.places.words[PLACE_PREDICATE / 64] = 0;
    if (shape->queue != QUEUE_BULK)
        reads.places.words[PLACE_UNIFORM / 64] = 0;
    reads.queue = (uint8_t)source_queue(shape->queue);
    writes.writes = true;
    writes.queue = shape->queue;
    cover(&reads, after_read, counted);
    cover(&writes, after_write, counted);
    if (shape->queue == QUEUE_GLOBAL && writes.places.words[PLACE_PREDICATE / 64])
        add_verdict(pending, &writes, after_read);
    add(pending, &reads);
    add(pending, &writes);
}

bool pending_merge(struct pending *into, const struct pending *from)
{
    bool grew = from->overflowed && !into->overflowed;

    into->overflowed |= from->overflowed;
    for (size_t i = 0; i < from->count; i++)
        grew |= add(into, &from->accesses[i]);
    return grew;
}

void pending_enter(struct pending *pending)
{
    for (size_t i = 0; i < pending->count; i++)
        pending->accesses[i].inherited = true;
    regroup(pending);
}

void pending_leave(struct pending *pending, const struct pending *at_return)
{
    /* By whether they are written: what the callee let through of any caller's accesses. */
    struct places survivors[2] = {0};

    for (size_t i = 0; i < at_return->count; i++) {
        const struct access *access = &at_return->accesses[i];

        if (access->inherited)
            places_add(&survivors[access->writes], &access->places);
    }
    for (size_t i = 0; i < pending->count; i++) {
        struct access *access = &pending->accesses[i];

        access->places = places_common(&access->places, &survivors[access->writes]);
    }
    regroup(pending);
    for (size_t i = 0; i < at_return->count; i++) {
        if (!at_return->accesses[i].inherited)
            add(pending, &at_return->accesses[i]);
    }
}
