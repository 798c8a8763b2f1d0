#include "target/gpu/timed_run.h"

#include <stdlib.h>
#include <string.h>

#include <rtfit/gpu_device.h>

#include "base/log.h"
#include "base/text.h"

#define CAVEAT                                                                                \
    "these are the kernels' requests to the GPU's cache, not DRAM transactions, and neither " \
    "copies nor the CPU's traffic are among them"

const struct traffic_source gpu_traffic_source = {EVIDENCE_PROXY, .read_event = GPU_READ_EVENT,
                                                  .write_event = GPU_WRITE_EVENT,
                                                  .event_bytes = RTFIT_SECTOR_BYTES};

struct timed_run {
    const struct counted_run *counted;
    struct recording *recording;
    uint64_t start_ns;
    uint64_t wall_ns;
    /* For each counted kernel, its first launch that has not been taken. */
    size_t *untaken;
    uint64_t launches;
    struct commands *commands;
};

bool timed_runs_describe(const struct counted_run *counted, struct recording *recording,
                         struct rtfit_error *error)
{
    char caveat[sizeof(counted->gaps) + sizeof(CAVEAT)];

    snprintf(caveat, sizeof(caveat), "%s%s", counted->gaps, CAVEAT);
    log_note("%s", CAVEAT);
    return recording_set_text(recording, recording_command_caveat_key(recording), caveat, error);
}

static bool note_missing(struct recording *recording, const char *kernel, const char *reason,
                         struct rtfit_error *error)
{
    struct rtfit_error text;

    if (recording_text(recording, PROPERTY_MISSING_TRAFFIC))
        return true;
    error_set(&text, 0, "a launch of %.300s is missing from the traffic: %s", kernel, reason);
    log_warning("%s", text.message);
    return recording_set_text(recording, PROPERTY_MISSING_TRAFFIC, text.message, error);
}

/* Keeps the caveat's list of opcodes, in which a space comes before each and a comma between. */
static bool note_uncounted(struct recording *recording, const char *opcodes,
                           struct rtfit_error *error)
{
    const char *key = recording_command_caveat_key(recording);
    struct rtfit_error caveat;

    if (!*opcodes)
        return true;
    error_set(&caveat, 0, "%s,", recording_text(recording, key));
    if (text_ends_with(caveat.message, CAVEAT ","))
        error_append(&caveat, " nor accesses by");
    for (const char *at = opcodes; *at; at += strspn(at, ", ")) {
        char word[32];
        size_t length = strcspn(at, ",");

        snprintf(word, sizeof(word), " %.*s,", (int)length, at);
        if (!strstr(caveat.message, word))
            error_append(&caveat, "%s", word);
        at += length;
    }
    caveat.message[strlen(caveat.message) - 1] = '\0';
    return recording_set_text(recording, key, caveat.message, error);
}

static void take_counts(struct timed_run *run, struct gpu_launch *launch)
{
    const struct counted_kernel *kernel = counted_run_find(run->counted, launch->kernel);
    size_t *untaken = kernel ? &run->untaken[kernel - run->counted->kernels.items] : NULL;

    if (!untaken || *untaken == NO_LAUNCH)
        return;
    const struct counted_launch *counted = &run->counted->launches.items[*untaken];

    launch->counted = *untaken;
    launch->traffic = counted->traffic;
    launch->uncounted = counted->uncounted ? counted->uncounted : "";
    *untaken = counted->next;
}

static bool add_traffic(struct timed_run *run, const struct gpu_launch *launch,
                        const struct gpu_entry *entry, struct rtfit_error *error)
{
    if (launch->traffic.read_sectors == NOT_RECORDED)
        return note_missing(run->recording, launch->kernel, launch->uncounted, error);
    struct accelerator_command command = {
        .process = launch->process,
        .queue = entry->queue,
        .size = entry->threads,
        .queued_ns = excess_u64(entry->queued_ns, run->start_ns),
        .start_ns = launch->start_ns,
        .end_ns = launch->end_ns,
        .read_bytes = launch->traffic.read_sectors * RTFIT_SECTOR_BYTES,
        .written_bytes = launch->traffic.written_sectors * RTFIT_SECTOR_BYTES,
    };

    command_fit(&command, run->wall_ns);
    return recording_add_command(run->recording, &command, launch->kernel, error) &&
           ARRAY_PUSH(run->commands, command, error) &&
           note_uncounted(run->recording, launch->uncounted, error);
}

static bool store_launch(const struct gpu_entry *entry, void *context, struct rtfit_error *error)
{
    struct timed_run *run = context;
    struct gpu_launch launch = {
        .sequence = run->launches,
        .process = entry->process,
        .start_ns = NOT_RECORDED,
        .end_ns = NOT_RECORDED,
        .counted = NOT_RECORDED,
        .traffic = {NOT_RECORDED, NOT_RECORDED, NOT_RECORDED, NOT_RECORDED},
        .kernel = entry->kernel,
        .uncounted = "the run that was counted did not make it",
    };

    if (entry->kind == GPU_ENTRY_STARTED || gpu_entry_warns(entry))
        return true;
    run->launches++;
    take_counts(run, &launch);
    if (entry->kind != GPU_ENTRY_TIMED)
        return recording_add_gpu_launch(run->recording, &launch, error) &&
               note_missing(run->recording, launch.kernel, entry->text, error);
    /* The device's clock is tied to the host's a little late. */
    launch.start_ns = min_u64(excess_u64(entry->start_ns, run->start_ns), run->wall_ns - 1);
    launch.end_ns =
        min_u64(launch.start_ns + max_u64(entry->end_ns - entry->start_ns, 1), run->wall_ns);
    return recording_add_gpu_launch(run->recording, &launch, error) &&
           add_traffic(run, &launch, entry, error);
}

static bool check_all_taken(const struct timed_run *run, struct rtfit_error *error)
{
    for (size_t i = 0; i < run->counted->kernels.count; i++) {
        if (run->untaken[i] != NO_LAUNCH)
            return note_missing(run->recording, run->counted->kernels.items[i].name,
                                "a timed run did not make it, or left by _exit or exec", error);
    }
    return true;
}

bool timed_run_store(const struct gpu_session *session, const struct counted_run *counted,
                     uint64_t start_ns, uint64_t wall_ns, struct recording *recording,
                     struct commands *commands, struct rtfit_error *error)
{
    struct timed_run run = {counted,
                            recording,
                            start_ns,
                            max_u64(wall_ns, 1),
                            calloc(counted->kernels.count, sizeof(size_t)),
                            .commands = commands};

    if (!run.untaken)
        return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < counted->kernels.count; i++)
        run.untaken[i] = counted->kernels.items[i].first;
    bool ok = gpu_session_each_entry(session, store_launch, &run, error) &&
              check_all_taken(&run, error) &&
              (recording_run_count(recording) > 0 ||
               counted_run_store_buffers(counted, recording, error));

    free(run.untaken);
    return ok;
}
