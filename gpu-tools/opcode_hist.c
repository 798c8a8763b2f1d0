/* How often warps execute each opcode. A run of instructions has one counter for all of them. */
#include <search.h>
#include <stdlib.h>

#include "common.h"

struct bin {
    char opcode[96];
    uint64_t warps;
};

/* Of one launch, and in the sampled mode of all with the same kernel and shape. */
struct histogram {
    const char *kernel;
    uint32_t shape[6];
    struct bin *bins;
    size_t count;
};

static const char *mode = "full";
/* A tree of histograms. */
static void *samples;

static const struct rtfit_tool_option options[] = {
    {"mode", &mode, "full|sampled",
     "count every launch, or only a kernel's first of each shape and repeat that"},
    {0},
};

static void instrument(struct rtfit_patch *patch, void *user)
{
    const struct rtfit_sass_instruction *first = reachable_from(patch, 0);

    (void)user;
    while (first) {
        struct rtfit_site site = site_before(first, RTFIT_THREADS_ACTIVE);

        site.tag = rtfit_patch_run_length(patch, site.offset);
        rtfit_patch_count(patch, site, RTFIT_COUNT_WARPS, rtfit_patch_add_counters(patch, 1), 1);
        first = reachable_from(patch, site.offset + site.tag * RTFIT_SASS_INSTRUCTION_BYTES);
    }
}

static bool add(struct histogram *histogram, const struct rtfit_sass_instruction *instruction,
                uint64_t warps)
{
    char opcode[RTFIT_SASS_TEXT_BYTES];
    size_t i = 0;

    rtfit_sass_mnemonic(instruction, opcode);
    while (i < histogram->count && strcmp(histogram->bins[i].opcode, opcode) != 0)
        i++;
    if (i == histogram->count) {
        struct bin *bins = reallocarray(histogram->bins, i + 1, sizeof(*bins));

        if (!bins)
            return false;
        bins[i] = (struct bin){0};
        snprintf(bins[i].opcode, sizeof(bins[i].opcode), "%.95s", opcode);
        histogram->bins = bins;
        histogram->count++;
    }
    histogram->bins[i].warps += warps;
    return true;
}

static bool add_code(struct histogram *histogram, const struct rtfit_launch_code *code)
{
    for (size_t i = 0; i < code->probe_count; i++) {
        const struct rtfit_probe *probe = &code->probes[i];
        uint64_t warps = *counters_of(code, probe->counter);

        for (uint32_t j = 0; warps > 0 && j < probe->site.tag; j++) {
            if (!add(histogram, instruction_of(code, probe) + j, warps))
                return false;
        }
    }
    return true;
}

static int most_first(const void *left, const void *right)
{
    const struct bin *a = left;
    const struct bin *b = right;

    if (a->warps != b->warps)
        return a->warps > b->warps ? -1 : 1;
    return strcmp(a->opcode, b->opcode);
}

static void print(const struct rtfit_launch *launch, const struct histogram *histogram)
{
    FILE *out = rtfit_tool_output();
    bool json = rtfit_tool_wants_json();

    print_launch(launch, out);
    if (json)
        fprintf(out, ", \"estimated\": %s, \"opcodes\": {",
                launch->instrumented ? "false" : "true");
    else
        fprintf(out, "warp instructions%s\n",
                launch->instrumented ? "" : ", estimated from an earlier launch");
    for (size_t i = 0; i < histogram->count; i++) {
        const struct bin *bin = &histogram->bins[i];

        if (json)
            fprintf(out, "%s\"%s\": %" PRIu64, i > 0 ? ", " : "", bin->opcode, bin->warps);
        else
            fprintf(out, "  %14" PRIu64 "  %s\n", bin->warps, bin->opcode);
    }
    if (json)
        fputs("}}\n", out);
}

static int by_shape(const void *left, const void *right)
{
    const struct histogram *a = left;
    const struct histogram *b = right;
    int order = memcmp(a->shape, b->shape, sizeof(a->shape));

    return order != 0 ? order : strcmp(a->kernel, b->kernel);
}

static struct histogram empty_histogram(const struct rtfit_launch *launch)
{
    const uint32_t *grid = launch->grid;
    const uint32_t *block = launch->block;

    return (struct histogram){launch->name,
                              {grid[0], grid[1], grid[2], block[0], block[1], block[2]}};
}

static void launch_begin(struct rtfit_launch *launch)
{
    struct histogram key = empty_histogram(launch);
    struct histogram **sample = launch->instrumented ? tfind(&key, &samples, by_shape) : NULL;

    if (sample) {
        launch->instrumented = false;
        launch->user = *sample;
    }
}

/* False where the histogram stays the caller's. */
static bool keep_sample(const struct histogram *histogram)
{
    if (strcmp(mode, "sampled") != 0 || tfind(histogram, &samples, by_shape))
        return false;
    struct histogram *kept = malloc(sizeof(*kept));

    if (kept)
        *kept = *histogram;
    if (kept && tsearch(kept, &samples, by_shape))
        return true;
    free(kept);
    return false;
}

static void launch_end(const struct rtfit_launch *launch)
{
    struct histogram histogram = empty_histogram(launch);
    bool ok = true;

    if (launch->user)
        print(launch, launch->user);
    if (!launch->instrumented)
        return;
    for (size_t i = 0; ok && i < launch->code_count; i++)
        ok = add_code(&histogram, launch->code[i]);
    if (histogram.bins)
        qsort(histogram.bins, histogram.count, sizeof(struct bin), most_first);
    if (ok)
        print(launch, &histogram);
    else
        rtfit_tool_warn("a launch has no histogram: out of memory");
    if (!ok || !keep_sample(&histogram))
        free(histogram.bins);
}

const struct rtfit_tool rtfit_gpu_tool = {
    .size = sizeof(struct rtfit_tool),
    .summary = "how often each launch executes each opcode",
    .options = options,
    .instrument = instrument,
    .launch_begin = launch_begin,
    .launch_end = launch_end,
};
