/* The kernels and the buffers whose traffic grew. */
#include "report/diff/diff.h"

#include <rtfit/cubin.h>
#include <stdlib.h>

#include "recording/tallies.h"

struct gathering {
    struct sightings kernels;
    struct sightings buffers;
    struct run_values totals[SIDES];
};

/* A buffer is known by where it was allocated, since one more would renumber the rest. */
static bool add_tallies(struct sightings *sightings, enum side_of_diff side,
                        const struct tallies *tallies, struct rtfit_error *error)
{
    bool ok = true;

    for (size_t i = 0; ok && i < tallies->count; i++) {
        const struct tally *tally = &tallies->items[i];
        char *key = tally->buffer ? stack_key(tally->name) : rtfit_demangle(tally->name);

        ok = (key || FAIL_NO_MEMORY(error)) &&
             sightings_add(sightings, side, key, tally->buffer ? tally->name : key,
                           tally_bytes(tally), error);
        free(key);
    }
    sightings->run_counts[side]++;
    return ok;
}

static bool add_run(struct gathering *gathering, enum side_of_diff side,
                    struct recording *recording, uint64_t run_id, struct rtfit_error *error)
{
    struct tallies kernels = {0};
    struct tallies buffers = {0};
    uint64_t total_bytes = 0;
    bool ok = recording_tally_kernels(recording, run_id, &kernels, error) &&
              recording_tally_buffers(recording, run_id, &buffers, error) &&
              add_tallies(&gathering->kernels, side, &kernels, error) &&
              add_tallies(&gathering->buffers, side, &buffers, error);

    for (size_t i = 0; i < kernels.count; i++)
        total_bytes += tally_bytes(&kernels.items[i]);
    tallies_release(&kernels);
    tallies_release(&buffers);
    return ok && ARRAY_PUSH(&gathering->totals[side], total_bytes, error);
}

bool diff_kernels(struct diff *diff, struct rtfit_error *error)
{
    struct diff_figure total = {ASPECT_TRAFFIC, "accelerator", MEASURE_BYTES};
    struct gathering gathering = {0};
    bool beside_a_cpu = false;
    bool ok = true;

    for (enum side_of_diff side = OLD; side < SIDES; side++) {
        struct recording *recording = diff->recordings[side];
        struct traffic_source source = recording_traffic_source(recording);
        enum evidence evidence = recording_command_evidence(recording);

        if (evidence == EVIDENCE_NONE && !source_is_of_commands(&source))
            continue;
        total.evidence = evidence;
        beside_a_cpu |= !source_is_of_commands(&source);
        for (size_t i = 0; ok && i < recording_run_count(recording); i++) {
            const struct run_info *run = recording_run(recording, i);

            ok = (run->flags & RUN_FAILED) || add_run(&gathering, side, recording, run->id, error);
        }
    }
    total.change = change_of(gathering.totals, SUMMARY_MEDIAN);
    ok =
        ok && (!beside_a_cpu || diff_add_figure(diff, total, error)) &&
        sightings_compare(&gathering.kernels, SUMMARY_MEDIAN, &diff->places[PLACE_KERNEL], error) &&
        sightings_compare(&gathering.buffers, SUMMARY_MEDIAN, &diff->places[PLACE_BUFFER], error);
    sightings_release(&gathering.kernels);
    sightings_release(&gathering.buffers);
    free(gathering.totals[OLD].items);
    free(gathering.totals[NEW].items);
    return ok;
}
