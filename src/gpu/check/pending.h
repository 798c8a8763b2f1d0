/*
 * The reads and writes that asynchronous instructions may still have under way.
 *
 * An access ends with a wait for its own scoreboard. Queues keep their order, and the compiler
 * relies on that, so it also ends with a wait for that of a later instruction in its queue.
 */
#ifndef GPU_CHECK_PENDING_H
#define GPU_CHECK_PENDING_H

#include "gpu/check/code.h"

#define SCOREBOARD_COUNT 6
#define ALL_SCOREBOARDS 0x3fU
#define MOST_ACCESSES 256

/* All the registers whose accesses end in the same way. */
struct access {
    union {
        struct {
            bool writes;
            uint8_t queue;
            /* A wait for any of these scoreboards ends it. */
            uint8_t ended_by;
            /* A scoreboard that DEPBAR counts, and how many later ones are known to be on it. */
            uint8_t counted_on;
            uint8_t followers;
            /* The guard that it ran under, while that predicate is unchanged. */
            uint8_t guard;
            /* It began before the subroutine at hand was called. */
            bool inherited;
        };
        uint64_t key;
    };
    struct places places;
};

struct pending {
    /* Of all the accesses together: what they write, and what they write or read. */
    struct places written;
    struct places touched;
    /* A bit for each predicate that may be the guard of one. */
    uint8_t guards;
    /* Some were dropped for want of room. */
    bool overflowed;
    uint32_t count;
    struct access accesses[MOST_ACCESSES];
};

bool step_is_asynchronous(const struct step *step);

/* Whether their guards are opposite, so that no thread does both. */
bool access_is_apart(const struct access *access, const struct step *step);
/* Whether the order of a queue lets the instruction read the result, or overwrite the register. */
bool access_feeds(const struct access *access, const struct shape *shape);
bool access_precedes(const struct access *access, const struct shape *shape);

/* For the predicates that an instruction writes. */
void pending_forget_guards(struct pending *pending, unsigned predicates);
void pending_wait(struct pending *pending, unsigned scoreboards);
/* For a barrier: it has come through the queue of memory instructions, behind all of them. */
void pending_drain_sources(struct pending *pending);
/* For DEPBAR and WARPGROUP.DEPBAR. */
void pending_count_down(struct pending *pending, const struct shape *shape);
/* `counted` has the scoreboards that some DEPBAR counts. */
void pending_begin(struct pending *pending, const struct step *step, unsigned counted);

/* As in struct analysis. */
bool pending_merge(struct pending *into, const struct pending *from);
void pending_enter(struct pending *pending);
void pending_leave(struct pending *pending, const struct pending *at_return);

#endif
