/* Counts the instructions that each launch executes, with one probe for each run of them. */
#include "common.h"

static const char *unit = "warps";
static const char *path = "inline";

static const struct rtfit_tool_option options[] = {
    {"unit", &unit, "warps|threads",
     "count an instruction once for its warp, or for each active thread"},
    PATH_OPTION(path),
    {0},
};

static bool counts_threads(void)
{
    return strcmp(unit, "threads") == 0;
}

static void count_run(struct rtfit_patch *patch, struct rtfit_site site, uint32_t counter,
                      uint32_t length)
{
    struct rtfit_value values[] = {
        {RTFIT_VALUE_COUNTER, .number = counter},
        {RTFIT_VALUE_LITERAL32, .number = length},
        {RTFIT_VALUE_LITERAL32, .number = counts_threads()},
    };

    if (strcmp(path, "call") == 0)
        rtfit_patch_call(patch, site, "count_instructions", values, 3);
    else
        rtfit_patch_count(patch, site, counts_threads() ? RTFIT_COUNT_THREADS : RTFIT_COUNT_WARPS,
                          counter, length);
}

static void instrument(struct rtfit_patch *patch, void *user)
{
    uint32_t counter = rtfit_patch_add_counters(patch, 1);
    const struct rtfit_sass_instruction *first = reachable_from(patch, 0);

    (void)user;
    while (first) {
        struct rtfit_site site = site_before(first, RTFIT_THREADS_ACTIVE);
        uint32_t length = rtfit_patch_run_length(patch, site.offset);

        count_run(patch, site, counter, length);
        first = reachable_from(patch, site.offset + length * RTFIT_SASS_INSTRUCTION_BYTES);
    }
}

static void launch_end(const struct rtfit_launch *launch)
{
    const char *each = counts_threads() ? "thread" : "warp";
    uint64_t total = sum_first_counters(launch);

    if (!launch->instrumented)
        return;
    FILE *out = rtfit_tool_output();

    print_launch(launch, out);
    if (rtfit_tool_wants_json())
        fprintf(out, ", \"%s_instructions\": %" PRIu64 "}\n", each, total);
    else
        fprintf(out, "%" PRIu64 " %s instructions\n", total, each);
}

const struct rtfit_tool rtfit_gpu_tool = {
    .size = sizeof(struct rtfit_tool),
    .summary = "the instructions that each launch executes",
    .options = options,
    .device_code = DEVICE_CODE,
    .instrument = instrument,
    .launch_end = launch_end,
};
