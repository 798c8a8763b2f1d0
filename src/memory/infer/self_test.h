/* Compares a model's peaks with the subject's on random sequences, and derives its margin. */
#ifndef MEMORY_INFER_SELF_TEST_H
#define MEMORY_INFER_SELF_TEST_H

#include "memory/infer/lab.h"
#include "memory/model.h"

#define SELF_TEST_SEQUENCES 32

struct test_sequences {
    struct call_list items[SELF_TEST_SEQUENCES];
    size_t count;
};

/* The errors are those of whole sequences' peaks, as shares of the real peak. */
struct test_score {
    uint64_t exact_sequences;
    uint64_t worst_under_ppm;
    uint64_t worst_over_ppm;
    /* The mean of the figure with its margin over the real one, less one. Lower is better. */
    double mean_excess;
    /* What a model stores. */
    struct self_test stored;
};

/* Runs that many sequences, scaled to the cap. Another seed gives other sequences. */
void self_test_run(struct lab *lab, uint64_t seed, size_t count, struct test_sequences *sequences);
void self_test_free(struct test_sequences *sequences);

bool self_test_score(const struct allocator_model *model, const struct test_sequences *sequences,
                     struct test_score *score, struct rtfit_error *error);

#endif
