#include "target/selftest/selftest.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/shipped.h"
#include "target/gpu/tool_file.h"

/* One probe's kernels, ready to load. */
struct trial {
    const struct selftest_device *device;
    const struct selftest_probe *probe;
    const struct rtfit_cubin *cubin;
    const void *image;
    /* NULL for the kernels as they are. */
    const struct rtfit_rewrite_info *rewrite;
};

static bool compare(const struct trial *trial, const struct selftest_kernel *kernel,
                    const struct selftest_memory *memory, struct rtfit_error *why)
{
    uint32_t input[SELFTEST_WORDS];
    uint32_t output[SELFTEST_WORDS] = {0};
    uint64_t words = 0;

    selftest_fill_input(input);
    for (uint32_t i = 0; i < kernel->threads; i++)
        words += kernel->thread(input, output, i);
    for (size_t i = 0; i < SELFTEST_WORDS; i++) {
        if (memory->input[i] != input[i])
            return FAIL(why, "word %zu of its input was overwritten", i);
        if (memory->output[i] != output[i])
            return FAIL(why, "word %zu of its output is %" PRIu32 ", and %" PRIu32 " on the CPU", i,
                        memory->output[i], output[i]);
    }
    uint64_t seen = trial->rewrite ? trial->probe->words_seen(trial->device, memory) : words;

    return seen == words ||
           FAIL(why, "the probes saw %" PRIu64 " of its %" PRIu64 " accesses", seen, words);
}

static bool run_case(const struct trial *trial, const struct selftest_kernel *kernel,
                     struct rtfit_error *why)
{
    const struct rtfit_cubin_function *function =
        rtfit_cubin_find_function(trial->cubin, kernel->name);
    struct selftest_memory memory = {.control.patience = 1};

    if (!function)
        return FAIL(why, "the driver's cubin lacks it");
    if (trial->rewrite && trial->rewrite->outcomes[function->index].state != RTFIT_REWRITE_PATCHED)
        return FAIL(why, "not patched: %s", trial->rewrite->outcomes[function->index].reason);
    selftest_fill_input(memory.input);
    return selftest_launch(trial->device, trial->image, kernel->name, &memory, why) &&
           compare(trial, kernel, &memory, why);
}

static void run_kernels(struct selftest *selftest, const struct trial *trial)
{
    for (size_t i = 0; i < SELFTEST_KERNEL_COUNT; i++) {
        struct selftest_case *result = &selftest->cases[i][trial->probe - selftest_probes];

        result->passed = run_case(trial, &selftest_kernels[i], &result->why);
        selftest->failed_count += !result->passed;
    }
}

static bool run_bound(struct selftest *selftest, struct trial trial, struct rtfit_error *error)
{
    uint64_t memory = selftest->device.memory_address;
    struct rtfit_rewrite_binding binding = {
        .size = sizeof(binding),
        .counters = memory + offsetof(struct selftest_memory, counters),
        .control = memory + offsetof(struct selftest_memory, control),
        .ring = selftest->device.ring_address,
        .ring_capacity = SELFTEST_RING_BYTES,
        .first_probe_number = 1,
    };

    if (trial.rewrite->counter_count > SELFTEST_COUNTERS)
        return FAIL(error, "the driver's code has too many accesses to count");
    void *image = malloc(trial.rewrite->image_bytes);
    bool ok =
        image ? rtfit_rewrite_bind(trial.rewrite, &binding, image, error) : FAIL_NO_MEMORY(error);

    trial.image = image;
    if (ok)
        run_kernels(selftest, &trial);
    free(image);
    return ok;
}

static bool run_probe(struct selftest *selftest, const struct rtfit_cubin *cubin,
                      const struct rtfit_cubin *device_code, const struct selftest_probe *probe,
                      struct rtfit_error *error)
{
    struct trial trial = {&selftest->device, probe, cubin, rtfit_cubin_info(cubin)->bytes};
    struct rtfit_rewrite_options options = {
        .size = sizeof(options),
        .instrument = probe->instrument,
        .device_code = device_code,
        .keep_occupancy = probe->keep_occupancy,
    };
    struct rtfit_rewrite *rewrite = NULL;

    if (!probe->instrument) {
        run_kernels(selftest, &trial);
        return true;
    }
    if (!rtfit_rewrite_open(cubin, &options, &rewrite, error))
        return false;
    trial.rewrite = rtfit_rewrite_info(rewrite);
    bool ok = run_bound(selftest, trial, error);

    rtfit_rewrite_close(rewrite);
    return ok;
}

/* NULL, with the reason, in a build that found no nvcc. */
static struct rtfit_cubin *open_device_code(const struct rtfit_cubin *cubin,
                                            struct rtfit_error *why)
{
    struct rtfit_cubin *device_code = NULL;
    struct tool_file tool;

    if (tool_file_open("traffic", NULL, &tool, why))
        tool_file_device_code(&tool, cubin, &device_code, why);
    return device_code;
}

static bool run_probes(struct selftest *selftest, const struct rtfit_cubin *cubin,
                       struct rtfit_error *error)
{
    struct rtfit_cubin *device_code = open_device_code(cubin, &selftest->why_no_calls);
    bool ok = true;

    for (size_t i = 0; ok && i < SELFTEST_PROBE_COUNT && (device_code || !selftest_probes[i].calls);
         i++) {
        ok = run_probe(selftest, cubin, device_code, &selftest_probes[i], error);
        selftest->probe_count = i + 1;
    }
    rtfit_cubin_close(device_code);
    return ok;
}

bool selftest_run(struct selftest *selftest, const char *device_number, struct rtfit_error *error)
{
    struct rtfit_cubin *cubin = NULL;
    void *image = NULL;
    size_t bytes = 0;

    selftest->failed_count = 0;
    bool ok = selftest_device_open(&selftest->device, device_number, error) &&
              selftest_compile(shipped_text("selftest.ptx"), &image, &bytes, error) &&
              rtfit_cubin_open(image, bytes, &cubin, error);

    if (ok)
        snprintf(selftest->arch, sizeof(selftest->arch), "%s", rtfit_cubin_info(cubin)->arch);
    ok = ok && run_probes(selftest, cubin, error);
    rtfit_cubin_close(cubin);
    free(image);
    return ok;
}
