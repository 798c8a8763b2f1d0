/* Pieces of the sentences in a plan. */
#ifndef PLAN_WORDING_H
#define PLAN_WORDING_H

#include <stddef.h>

#include "base/units.h"

/* Names for a sentence. Zero has none, and the names must outlive it. */
struct names {
    const char *first[6];
    size_t count;
};

struct phrase {
    char text[600];
};

void names_add(struct names *names, const char *name);
/* "a, b and c", or "a, b, c, d, e and 7 more". */
struct phrase names_text(const struct names *names);

/* "97%", "12.35%". A share that is not 0 never reads as 0. */
struct formatted format_ppm(uint64_t ppm);

/* To three digits, and as a system file takes it: what a cure says to write is never too little. */
struct formatted duration_to_write(uint64_t ns);
struct formatted bytes_to_write(uint64_t bytes);
/* This one is never too much. */
struct formatted bandwidth_to_write(uint64_t bytes_per_s);

#endif
