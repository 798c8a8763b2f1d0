/* How a figure differs between the runs of two recordings, and whether their spread explains it. */
#ifndef REPORT_DIFF_CHANGE_H
#define REPORT_DIFF_CHANGE_H

#include "base/array.h"
#include "base/number.h"

enum side_of_diff {
    OLD,
    NEW,
    SIDES
};

/* Which of the runs' values is the figure. */
enum summary {
    SUMMARY_HIGHEST,
    SUMMARY_MEDIAN,
};

struct change {
    /* Any of the three may be NOT_RECORDED. The spread needs two runs. */
    uint64_t figures[SIDES];
    uint64_t spread;
};

/* One value for each run. Zero is empty; free items. */
struct run_values {
    uint64_t *items;
    size_t count;
    size_t capacity;
};

/* Sorts the values. */
struct change change_of(struct run_values values[SIDES], enum summary summary);

bool change_is_known(const struct change *change);
/* 0 for a figure that did not grow, or is not known. */
uint64_t change_growth(const struct change *change);
/* With no spread recorded, every difference is beyond it. */
bool change_is_beyond_spread(const struct change *change);

/* A call site, kernel, buffer or stretch of time. */
struct place {
    char *name;
    struct change change;
};

/* Zero is empty. */
struct places {
    struct place *items;
    size_t count;
    size_t capacity;
};

/* The values of places that are known by a key, gathered run by run. Zero is empty. */
struct sightings {
    ARRAY_OF(struct sighting) list;
    size_t run_counts[SIDES];
};

/* Adds to that side's current run, which ends when its count is raised. Texts are copied. */
bool sightings_add(struct sightings *sightings, enum side_of_diff side, const char *key,
                   const char *name, uint64_t value, struct rtfit_error *error);
/* The places that grew, by most first. One that a run lacks counts as 0 in it. */
bool sightings_compare(struct sightings *sightings, enum summary summary, struct places *places,
                       struct rtfit_error *error);
void sightings_release(struct sightings *sightings);

bool places_add(struct places *places, const char *name, struct change change,
                struct rtfit_error *error);
void places_sort(struct places *places);
void places_release(struct places *places);

/* A stack's functions without their lines and offsets, which any edit moves. Free it. */
char *stack_key(const char *stack);

#endif
