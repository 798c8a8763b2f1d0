#include "held_out.h"

#include <stdlib.h>

#include "base/random.h"
#include "memory/simulator.h"
#include "support/test.h"

static uint64_t draw_bytes(const struct held_out *sequence, uint64_t *random)
{
    size_t edge_count = 0;

    while (sequence->edges && sequence->edges[edge_count])
        edge_count++;
    if (edge_count > 0 && random_next(random) % 4 == 0)
        return sequence->edges[random_next(random) % edge_count] + random_next(random) % 2;
    uint64_t ceiling = sequence->largest_bytes >> random_next(random) % 12;

    return random_between(random, 1, max_u64(ceiling, 1));
}

/* A random walk whose drift changes every hundred calls. */
static void write_calls(const struct held_out *sequence, struct trial_call *calls)
{
    size_t *live = test_calloc(sequence->call_count, sizeof(*live));
    size_t live_count = 0;
    uint64_t live_bytes = 0;
    uint64_t random = sequence->seed * 977 + 5;
    uint64_t percent = 70;

    for (size_t i = 0; i < sequence->call_count; i++) {
        if (i % 100 == 99)
            percent = random_between(&random, 25, 90);
        if (live_count == 0 ||
            (live_bytes < sequence->live_limit_bytes && random_next(&random) % 100 < percent)) {
            calls[i].bytes = draw_bytes(sequence, &random);
            live_bytes += calls[i].bytes;
            live[live_count++] = i;
            continue;
        }
        size_t victim = random_next(&random) % live_count;

        calls[i].frees = live[victim];
        live_bytes -= calls[live[victim]].bytes;
        live[victim] = live[--live_count];
    }
    test_free(live);
}

static uint64_t simulated_peak(const struct allocator_model *model, const struct trial_call *calls,
                               size_t count)
{
    struct block **blocks = test_calloc(count, sizeof(struct block *));
    struct simulator *simulator;
    struct rtfit_error error;
    uint64_t peak_bytes = 0;

    assert_ok(simulator_create(model, &simulator, &error), error);
    for (size_t i = 0; i < count; i++) {
        if (calls[i].bytes != 0)
            assert_ok(simulator_allocate(simulator, calls[i].bytes, &blocks[i], &error), error);
        else
            assert_ok(simulator_free(simulator, blocks[calls[i].frees], &error), error);
        peak_bytes = max_u64(peak_bytes, simulator_reserved_bytes(simulator));
    }
    simulator_destroy(simulator);
    test_free(blocks);
    return model->context_bytes + peak_bytes;
}

struct peak_pair held_out_peaks(const struct held_out *sequence, const struct closed_box *box,
                                const struct allocator_model *model)
{
    struct trial_call *calls = test_calloc(sequence->call_count, sizeof(*calls));
    struct trial trial = {.cap_bytes = UINT64_MAX, .call_count = sequence->call_count};
    struct peak_pair peaks = {0};
    struct allocator_model variant;
    struct rtfit_error error;

    write_calls(sequence, calls);
    assert_ok(box->run(box->context, &trial, calls, &error), error);
    for (size_t i = 0; i < sequence->call_count; i++)
        peaks.real_bytes = max_u64(peaks.real_bytes, calls[i].reserved_bytes);
    for (size_t i = 0; i < model_variant_count(model); i++) {
        model_variant(model, i, &variant);
        peaks.predicted_bytes =
            max_u64(peaks.predicted_bytes, simulated_peak(&variant, calls, sequence->call_count));
    }
    test_free(calls);
    return peaks;
}
