/* How far the threads of a warp scatter their accesses to global memory. */
#include <stdlib.h>

#include "common.h"

#define LINE_BYTES 128

struct totals {
    uint64_t accesses;
    uint64_t sectors;
    uint64_t lines;
};

static void instrument(struct rtfit_patch *patch, void *user)
{
    (void)user;
    EACH_INSTRUCTION (instruction, patch) {
        struct rtfit_value address;

        if (!may_access_global(instruction))
            continue;
        if (find_address(instruction, &address))
            rtfit_patch_trace(patch, site_before(instruction, RTFIT_THREADS_GLOBAL), &address, 1);
        else
            count_access(patch, instruction);
    }
}

static void launch_begin(struct rtfit_launch *launch)
{
    launch->user = calloc(1, sizeof(struct totals));
    launch->instrumented = launch->instrumented && launch->user;
}

static void trace(const struct rtfit_launch *launch, const struct rtfit_trace *access)
{
    struct totals *totals = launch->user;
    uint64_t addresses[WARP_THREADS];
    unsigned count = addresses_of(access, addresses);

    totals->accesses += count > 0;
    for (unsigned i = 0; i < count; i++) {
        totals->sectors += begins_piece(addresses, i, RTFIT_SECTOR_BYTES);
        totals->lines += begins_piece(addresses, i, LINE_BYTES);
    }
}

static void print(const struct rtfit_launch *launch, const struct totals *totals, FILE *out)
{
    double accesses = totals->accesses > 0 ? (double)totals->accesses : 1;

    print_launch(launch, out);
    if (rtfit_tool_wants_json())
        fprintf(out,
                ", \"accesses\": %" PRIu64 ", \"sectors\": %" PRIu64 ", \"lines\": %" PRIu64 "}\n",
                totals->accesses, totals->sectors, totals->lines);
    else
        fprintf(out, "%" PRIu64 " warp accesses, each to %.2f lines and %.2f sectors on average\n",
                totals->accesses, (double)totals->lines / accesses,
                (double)totals->sectors / accesses);
}

static void launch_end(const struct rtfit_launch *launch)
{
    warn_of_counted_accesses(launch, "counted");
    if (launch->instrumented)
        print(launch, launch->user, rtfit_tool_output());
    free(launch->user);
}

const struct rtfit_tool rtfit_gpu_tool = {
    .size = sizeof(struct rtfit_tool),
    .summary = "the cache lines and sectors that a warp's access to global memory touches",
    .instrument = instrument,
    .launch_begin = launch_begin,
    .trace = trace,
    .launch_end = launch_end,
};
