/* Finds where a property of sizes ends, in few trials where the answer is a round number. */
#ifndef MEMORY_INFER_SEARCH_H
#define MEMORY_INFER_SEARCH_H

#include <stdbool.h>
#include <stdint.h>

typedef bool size_test(void *context, uint64_t value);

/*
 * The last value up to `high` of the run that starts at `low`, where the test is taken to hold.
 * `guess` is tried first, and may be anything.
 */
uint64_t search_last(size_test *holds, void *context, uint64_t low, uint64_t high, uint64_t guess);

/* The number from `low` to `high` that ends in the most zeros when written in that base. */
uint64_t roundest(uint64_t low, uint64_t high, uint64_t base);

#endif
