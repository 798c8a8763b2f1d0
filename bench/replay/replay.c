/*
 * replay RTFIT SCRATCH LIVE...: for each LIVE, writes a recording that holds that many buffers and
 * keeps replacing one at random. It then times reading it, replaying it, and `rtfit footprint`.
 */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/random.h"
#include "base/units.h"
#include "memory/model_file.h"
#include "memory/replay.h"

#define EVENTS 3000000
#define REPEATS 3

struct bench {
    char *rtfit;
    char *path;
    uint64_t live;
    struct recording *recording;
    struct memory_workload workload;
    struct allocator_model model;
    struct rtfit_error error;
};

/* From 64 B to 1 MiB, each doubling as likely as any other. */
static uint64_t random_size(uint64_t *seed)
{
    uint64_t least = UINT64_C(64) << random_between(seed, 0, 13);

    return random_between(seed, least, 2 * least - 1);
}

static bool add_events(struct bench *bench)
{
    struct allocation_event event = {.process = 1,
                                     .api = API_CUDA,
                                     .kind = MEMORY_PINNED,
                                     .observed_reserved_bytes = NOT_RECORDED};
    uint64_t live = bench->live;
    uint64_t seed = 1;

    if (live == 0 || live > EVENTS)
        return FAIL(&bench->error, "from 1 to %d buffers can be live", EVENTS);
    for (uint64_t i = 0; i < EVENTS; i++) {
        bool frees = i >= live && (i - live) % 2 == 0;

        if (i < live || frees)
            event.address = (1 + (frees ? random_next(&seed) % live : i)) << 20;
        event.time_ns += NS_PER_US;
        event.action = frees ? ALLOCATION_FREED : ALLOCATION_MADE;
        event.bytes = frees ? 0 : random_size(&seed);
        if (!recording_add_allocation(bench->recording, &event, &bench->error))
            return false;
    }
    return true;
}

static bool write_recording(struct bench *bench)
{
    unlink(bench->path);
    return recording_create(bench->path, bench->path, &bench->recording, &bench->error) &&
           recording_set_text(bench->recording, PROPERTY_TRACED_APIS, "cuda", &bench->error) &&
           recording_begin_run(bench->recording, &bench->error) && add_events(bench) &&
           recording_commit_run(bench->recording, &(struct run_info){0}, &bench->error);
}

static bool ignore(const struct allocation_event *event, void *context, struct rtfit_error *error)
{
    (void)event;
    (void)context;
    (void)error;
    return true;
}

static bool read_only(struct bench *bench)
{
    return recording_each_allocation(bench->recording, 1, ignore, NULL, &bench->error);
}

static bool read_and_match(struct bench *bench)
{
    memory_workload_release(&bench->workload);
    return memory_workload_load(bench->recording, 1, &bench->workload, &bench->error);
}

static bool replay_once(struct bench *bench)
{
    struct replay_peaks peaks;

    return replay_worst(&bench->workload, &bench->model, NULL, &peaks, &bench->error);
}

static bool print_median_rate(struct bench *bench, bool (*work)(struct bench *bench))
{
    uint64_t times_ns[REPEATS];

    for (size_t i = 0; i < REPEATS; i++) {
        uint64_t start_ns = clock_now_ns();

        if (!work(bench))
            return false;
        times_ns[i] = clock_now_ns() - start_ns;
    }
    printf(" %12.1f", EVENTS * 1e3 / (double)median_u64(times_ns, REPEATS));
    return true;
}

static bool print_command(struct bench *bench)
{
    char *argv[] = {bench->rtfit, "footprint", bench->path, "--allocator", "tx2", NULL};
    uint64_t start_ns = clock_now_ns();
    posix_spawn_file_actions_t actions;
    struct rusage usage;
    int status = -1;
    pid_t child;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    bool ran = posix_spawn(&child, bench->rtfit, &actions, NULL, argv, environ) == 0 &&
               wait4(child, &status, 0, &usage) == child && status == 0;

    posix_spawn_file_actions_destroy(&actions);
    if (!ran)
        return FAIL(&bench->error, "%s failed", bench->rtfit);
    printf(" %10s %10s", format_duration(clock_now_ns() - start_ns).text,
           format_bytes((uint64_t)usage.ru_maxrss * 1024).text);
    return true;
}

/* The command runs first, since a child's peak memory starts from its parent's. */
static bool measure(struct bench *bench, const char *live)
{
    if (!parse_count(live, &bench->live, &bench->error))
        return false;
    printf("%10s", format_count(bench->live).text);
    bool ok = model_load("tx2", &bench->model, &bench->error) && write_recording(bench) &&
              print_command(bench) && print_median_rate(bench, read_only) &&
              print_median_rate(bench, read_and_match) && print_median_rate(bench, replay_once);

    putchar('\n');
    memory_workload_release(&bench->workload);
    recording_close(bench->recording);
    unlink(bench->path);
    return ok;
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        fputs("Usage: replay RTFIT SCRATCH LIVE...\n", stderr);
        return 2;
    }
    printf("%s events. Rates are in millions a second, the median of %d.\n",
           format_count(EVENTS).text, REPEATS);
    printf("%10s %10s %10s %12s %12s %12s\n", "live", "footprint", "its memory", "read only",
           "read, match", "replay");
    for (int i = 3; i < argc; i++) {
        struct bench bench = {argv[1], argv[2]};

        if (!measure(&bench, argv[i])) {
            fprintf(stderr, "replay: %s\n", bench.error.message);
            return 2;
        }
    }
    return 0;
}
