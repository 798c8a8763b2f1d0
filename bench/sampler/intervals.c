/* Prints how far apart a recording's samples are. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "recording/traffic.h"

int main(int argc, char **argv)
{
    struct rtfit_error error = {.message = "give a recording"};
    ARRAY_OF(uint64_t) gaps = {0};
    struct recording *recording = NULL;
    bool ok = argc == 2 && recording_open(argv[1], &recording, &error);

    for (size_t run = 0; ok && run < recording_run_count(recording); run++) {
        struct samples samples = {0};

        ok = recording_read_samples(recording, recording_run(recording, run), &samples, &error);
        for (size_t i = 1; ok && i < samples.count; i++)
            ok = ARRAY_PUSH(&gaps, samples.items[i].wall_ns - samples.items[i - 1].wall_ns, &error);
        free(samples.items);
    }
    ok = ok && (gaps.count > 0 || FAIL(&error, "it has too few samples"));
    if (ok) {
        uint64_t median_ns = median_u64(gaps.items, gaps.count);

        printf("%zu intervals: median %" PRIu64 " ns, p99 %" PRIu64 ", p99.9 %" PRIu64
               ", longest %" PRIu64 "\n",
               gaps.count, median_ns, gaps.items[gaps.count * 99 / 100],
               gaps.items[gaps.count * 999 / 1000], gaps.items[gaps.count - 1]);
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    free(gaps.items);
    recording_close(recording);
    return ok ? 0 : 2;
}
