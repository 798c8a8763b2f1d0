/* Patched kernels compute what the originals do, and their probes agree with the executor. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "rig.h"
#include "support/test.h"

#define RING_BYTES (64 << 20)
#define MAX_WORKLOADS 64
/* Tools with a probe at every instruction run only the kernels that are this short. */
#define SHORT_RUN_WARP_INSTRUCTIONS 4000

/* What the unpatched kernel did. */
struct baseline {
    const struct workload *workload;
    json_t *counts;
    union buffer out;
    uint64_t access_digest;
};

struct trial {
    const struct rig *rig;
    const struct baseline *baseline;
    const struct rtfit_rewrite_info *info;
    const struct rtfit_rewrite_outcome *outcome;
};

struct tool_case {
    const char *name;
    test_tool *tool;
    void (*verify)(const struct trial *trial);
    bool is_heavy;
};

static void expect_equal(const struct trial *trial, const char *what, uint64_t got, uint64_t wanted)
{
    if (got != wanted)
        test_fail("%s: %s is %" PRIu64 ", and the executor has %" PRIu64,
                  trial->baseline->workload->kernel, what, got, wanted);
}

static void expect_counter(const struct trial *trial, const char *key)
{
    expect_equal(trial, key, trial->rig->counters[trial->outcome->first_counter],
                 json_u64_at(trial->baseline->counts, key));
}

static void verify_warps(const struct trial *trial)
{
    expect_counter(trial, "warp_instructions");
}

static void verify_threads(const struct trial *trial)
{
    expect_counter(trial, "thread_instructions");
}

static uint64_t traffic_of(const struct trial *trial, const char *key)
{
    static const char *const kinds[] = {"loads", "stores", "atomics"};
    uint64_t sum = 0;

    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        sum += json_u64_at(json_at(trial->baseline->counts, kinds[i]), key);
    return sum;
}

static void verify_sums(const struct trial *trial)
{
    struct rtfit_access_sums total = {0};

    for (uint32_t i = 0; i < trial->outcome->probe_count; i++) {
        const struct rtfit_probe *probe = &trial->info->probes[trial->outcome->first_probe + i];
        struct rtfit_access_sums sums;

        memcpy(&sums, &trial->rig->counters[probe->counter], sizeof(sums));
        total.sectors += sums.sectors;
        total.threads += sums.threads;
    }
    expect_equal(trial, "sectors", total.sectors, traffic_of(trial, "sectors"));
    expect_equal(trial, "threads", total.threads, traffic_of(trial, "threads"));
}

/* Summed over all accesses, so their order does not matter. */
static uint64_t digest(const uint64_t place[4], uint32_t mask, unsigned rank, uint64_t address)
{
    uint64_t hash = address + rank;

    for (int i = 0; i < 4; i++)
        hash = (hash ^ place[i]) * UINT64_C(0x9e3779b97f4a7c15) + (hash >> 29) + mask;
    return hash;
}

/* Each line is "KERNEL X,Y,Z WARP OFFSET MNEMONIC MASK ADDRESS...". */
static uint64_t digest_log(char *log)
{
    uint64_t sum = 0;

    for (char *at = log; *at; at++) {
        uint64_t place[4];

        place[0] = strtoull(strchr(at, ' '), &at, 10);
        place[1] = strtoull(at + 1, &at, 10);
        place[2] = strtoull(strchr(at, ' '), &at, 10);
        place[3] = strtoull(at, &at, 16);
        uint32_t mask = (uint32_t)strtoul(strchr(at + 1, ' '), &at, 16);

        for (unsigned rank = 0; *at != '\n'; rank++)
            sum += digest(place, mask, rank, strtoull(at, &at, 16));
    }
    return sum;
}

static void verify_addresses(const struct trial *trial)
{
    const struct rig *rig = trial->rig;
    uint64_t sum = 0;

    assert_int_equal(rig->control->lost_records, 0);
    for (uint64_t at = 0; at < rig->control->reserved_bytes;) {
        const struct rtfit_record *record = rig_record_at(rig, at);
        const uint64_t *addresses = (const uint64_t *)(record + 1);
        uint32_t thread = (record->thread & 0xffff) +
                          (record->thread >> 16) * trial->baseline->workload->block[0];
        uint64_t place[] = {
            record->block[0],
            record->block[1],
            thread / 32,
            trial->info->probes[(record->probe_and_words >> 8) - RIG_FIRST_PROBE].site.tag,
        };

        for (int rank = 0; rank < __builtin_popcount(record->mask); rank++)
            sum += digest(place, record->mask, (unsigned)rank, addresses[rank]);
        at += rtfit_record_bytes(record);
    }
    expect_equal(trial, "the digest of the accesses", sum, trial->baseline->access_digest);
}

static void verify_something_ran(const struct trial *trial)
{
    assert_true(json_u64_at(trial->rig->counts, "warp_instructions") >
                json_u64_at(trial->baseline->counts, "warp_instructions"));
}

static const struct tool_case cases[] = {
    {"count warps", tool_count_warps, verify_warps},
    {"count threads", tool_count_threads, verify_threads},
    {"sum accesses", tool_sum_accesses, verify_sums},
    {"trace addresses", tool_trace_addresses, verify_addresses},
    {"trace results", tool_trace_results, verify_something_ran, true},
    {"call before", tool_call_before, verify_threads, true},
    {"call after", tool_call_after, verify_something_ran, true},
    {"call with state", tool_call_with_state, verify_something_ran, true},
};

static size_t run_originals(struct rig *rig, const struct sample *sample,
                            struct baseline *baselines)
{
    const struct workload *const tables[] = {numeric_workloads, memory_workloads, control_workloads,
                                             cooperative_workloads};
    size_t count = 0;

    rig->logs_accesses = true;
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const struct workload *workload = tables[i]; workload->kernel; workload++) {
            assert_true(count < MAX_WORKLOADS);
            rig_load(rig, sample);
            rig_prepare(rig, workload);
            rig_launch(rig, workload);
            baselines[count].workload = workload;
            baselines[count].counts = json_incref(rig->counts);
            baselines[count].out = rig->problem->out;
            baselines[count++].access_digest = digest_log(rig->accesses);
        }
    }
    rig->logs_accesses = false;
    return count;
}

/* Gives how many times as many warp instructions it took. */
static double run_patched(struct trial *trial, struct rig *rig, const struct tool_case *tool)
{
    const struct baseline *baseline = trial->baseline;
    const char *kernel = baseline->workload->kernel;

    if (trial->outcome->state != RTFIT_REWRITE_PATCHED)
        test_fail("%s: %s is refused: %s", tool->name, kernel, trial->outcome->reason);
    rig_prepare(rig, baseline->workload);
    rig_launch(rig, baseline->workload);
    if (memcmp(rig->problem->out.bytes, baseline->out.bytes, sizeof(baseline->out)) != 0)
        test_fail("%s: %s computes something else", tool->name, kernel);
    tool->verify(trial);
    return (double)json_u64_at(rig->counts, "warp_instructions") /
           (double)json_u64_at(baseline->counts, "warp_instructions");
}

static void run_tool(struct rig *rig, const struct sample *sample, const struct tool_case *tool,
                     const struct baseline *baselines, size_t count)
{
    struct rtfit_rewrite *rewrite =
        sample_rewrite(sample, (struct rtfit_rewrite_options){.instrument = tool->tool});
    struct trial trial = {.rig = rig, .info = rtfit_rewrite_info(rewrite)};
    double logarithms = 0;
    unsigned runs = 0;

    rig_load_rewrite(rig, rewrite);
    for (const struct baseline *baseline = baselines; baseline < baselines + count; baseline++) {
        if (tool->is_heavy &&
            json_u64_at(baseline->counts, "warp_instructions") > SHORT_RUN_WARP_INSTRUCTIONS)
            continue;
        trial.baseline = baseline;
        trial.outcome =
            &trial.info->outcomes[sample_function(sample, baseline->workload->kernel)->index];
        logarithms += log(run_patched(&trial, rig, tool));
        runs++;
    }
    assert_true(runs >= 10);
    print_message("%s: %u kernels, %.2f times the warp instructions\n", tool->name, runs,
                  exp(logarithms / runs));
    rtfit_rewrite_close(rewrite);
}

static void run_all_tools(struct sample sample)
{
    struct baseline *baselines = calloc(MAX_WORKLOADS, sizeof(*baselines));
    struct rig rig;

    assert_non_null(baselines);
    rig_open(&rig, RING_BYTES);
    size_t count = run_originals(&rig, &sample, baselines);

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        run_tool(&rig, &sample, &cases[i], baselines, count);
    for (size_t i = 0; i < count; i++)
        json_decref(baselines[i].counts);
    free(baselines);
    rig_close(&rig);
    sample_close(&sample);
}

static void probes_are_exact_on_sm_87(void **state)
{
    (void)state;
    run_all_tools(sample_open(BUILD_DIR "/workloads/all.cuda13.sm_87.O3.cubin"));
}

static void probes_are_exact_on_sm_90(void **state)
{
    (void)state;
    run_all_tools(sample_open(BUILD_DIR "/workloads/all.cuda12.sm_90.O3.cubin"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(probes_are_exact_on_sm_87),
        cmocka_unit_test(probes_are_exact_on_sm_90),
    };

    return RUN_TESTS(tests);
}
