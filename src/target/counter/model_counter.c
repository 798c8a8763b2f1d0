/*
 * Counting with the cache model. Counts are read from shared memory, which is exact, costs the
 * program nothing and needs no privilege. The alarm is a perf breakpoint event on a word that the
 * model stores to when a count reaches its limit.
 */
#include <linux/hw_breakpoint.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"
#include "target/counter/counter.h"
#include "target/helper_path.h"

/* The last level of the Cortex-A57 cluster in a Jetson TX2. */
#define DEFAULT_CACHE ((struct cache_geometry){2 << 20, 16, 64})
#define MAX_CACHE_BYTES (UINT64_C(1) << 30)
#define MAX_WAYS 64
#define MIN_LINE_BYTES 16

static bool is_power_of_two(uint64_t value)
{
    return value != 0 && (value & (value - 1)) == 0;
}

static bool parse_cache(const char *text, struct cache_geometry *cache, struct rtfit_error *error)
{
    char copy[128];
    char *cells[3];

    text_copy(copy, sizeof(copy), text);
    size_t count = text_split_cells(copy, ',', cells, COUNT_OF(cells));

    if (!parse_bytes(cells[0], &cache->size_bytes, error) ||
        (count > 1 && !parse_count(cells[1], &cache->ways, error)) ||
        (count > 2 && !parse_bytes(cells[2], &cache->line_bytes, error)))
        return false;
    if (count > COUNT_OF(cells) || cache->size_bytes > MAX_CACHE_BYTES || cache->ways == 0 ||
        cache->ways > MAX_WAYS || cache->line_bytes < MIN_LINE_BYTES ||
        cache->line_bytes > cache->size_bytes || !is_power_of_two(cache->line_bytes) ||
        cache->size_bytes % (cache->ways * cache->line_bytes) != 0 ||
        !is_power_of_two(cache->size_bytes / cache->ways))
        return FAIL(error,
                    "'%s' is not a cache; write SIZE,WAYS,LINE like 2MiB,16,64B, up to 1GiB "
                    "and %d ways, where the line and the size of a way are powers of two",
                    text, MAX_WAYS);
    return true;
}

static bool find_emulator(struct emulator *emulator, int segment, struct rtfit_error *error)
{
    char plugin[PATH_MAX];
    bool found_any = false;

    for (size_t i = 0; i < GUEST_COUNT; i++) {
        char name[32];

        snprintf(name, sizeof(name), "qemu-%s", guests[i].name);
        if (find_executable(name, emulator->qemu[i], error))
            found_any = true;
        else
            *emulator->qemu[i] = '\0';
    }
    if (!found_any)
        return FAIL(error, "the cache model needs QEMU's user-mode emulator; install qemu-user, or "
                           "record memory alone with --event none");
    if (!helper_path("cache-model.so", plugin, error))
        return false;
    if (strchr(plugin, ','))
        return FAIL(error, "QEMU cannot load %s; move rtfit to a path with no comma", plugin);
    snprintf(emulator->plugin, sizeof(emulator->plugin), "file=%s,segment=%d", plugin, segment);
    return true;
}

/*
 * A System V segment that is marked for removal can still be attached by its id. So nothing is left
 * after a kill, and a program that closes its descriptors can still pass it on.
 */
static bool map_model(struct counter *counter, struct rtfit_error *error)
{
    size_t lines = counter->cache.size_bytes / counter->cache.line_bytes;
    int segment = shmget(IPC_PRIVATE, sizeof(struct cache_model) + lines * sizeof(uint64_t), 0600);
    struct cache_model *model = segment < 0 ? NOT_ATTACHED : shmat(segment, NULL, 0);

    if (model == NOT_ATTACHED)
        error_set(error, errno, "cannot make the cache model's shared memory");
    shmctl(segment, IPC_RMID, NULL);
    if (model == NOT_ATTACHED)
        return false;
    counter->model = model;
    counter->model_segment = segment;
    model->geometry = counter->cache;
    model->cpu_count = min_u64((uint64_t)get_nprocs_conf(), CPU_SETSIZE);
    for (size_t cpu = 0; cpu < model->cpu_count; cpu++) {
        model->cpus[cpu].alarm_at[READS] = UINT64_MAX;
        model->cpus[cpu].alarm_at[WRITES] = UINT64_MAX;
    }
    return true;
}

static bool begin_run(struct counter *counter, struct launch *launch, struct rtfit_error *error)
{
    struct emulator_command command;

    if (!counter->model &&
        (!map_model(counter, error) ||
         !find_emulator(&counter->model->emulator, counter->model_segment, error)))
        return false;
    if (launch->function) {
        counter->model->address_spaces = 1;
        return true;
    }
    bool ok = emulator_command(&counter->model->emulator, launch->path, launch->words.items,
                               launch->environment.items, &command, error);

    launch_release(launch);
    launch->words = command.words;
    launch->environment = command.environment;
    if (ok)
        text_copy(launch->path, sizeof(launch->path), command.words.items[0]);
    return ok;
}

static bool end_run(struct counter *counter, struct rtfit_error *error)
{
    if (!counter->model)
        return true;
    uint64_t address_spaces = counter->model->address_spaces;
    uint64_t escaped = counter->model->escaped;

    shmdt(counter->model);
    counter->model = NULL;
    if (address_spaces == 0)
        return FAIL(error, "QEMU did not load the cache model; it must be built with plug-ins, as "
                           "Debian's qemu-user is and qemu-user-static is not");
    return escaped == 0 ||
           FAIL(error,
                "the program started %s that ran outside the cache model, uncounted; the "
                "model follows only x86-64 and aarch64 programs that run as the same user",
                escaped == 1 ? "another" : "others");
}

static bool read_meter(struct meter *meter, struct reading *reading, struct rtfit_error *error)
{
    struct cache_model *model = meter->counter->model;
    size_t first = meter->cpu == ANY_CPU ? 0 : (size_t)meter->cpu;
    size_t end = meter->cpu == ANY_CPU ? model->cpu_count : first + 1;

    (void)error;
    *reading = (struct reading){0};
    for (size_t cpu = first; cpu < end; cpu++) {
        reading->events[READS] += model->cpus[cpu].events[READS];
        reading->events[WRITES] += model->cpus[cpu].events[WRITES];
    }
    return true;
}

static bool open_alarm(struct meter *meter, enum channel channel, struct rtfit_error *error)
{
    struct perf_event_attr attr = {
        .type = PERF_TYPE_BREAKPOINT,
        .bp_type = HW_BREAKPOINT_W,
        .bp_addr = CACHE_MODEL_ADDRESS + offsetof(struct cache_model, alarm),
        .bp_len = HW_BREAKPOINT_LEN_8,
        .sample_period = 1,
        .inherit = 1,
        .exclude_kernel = 1,
    };

    /* Breakpoints are few, and one word serves both channels. */
    return channel == WRITES || alarm_open(attr, meter->pid, meter->cpu, "the cache model's misses",
                                           &meter->alarms[READS], error);
}

static bool set_alarm(struct meter *meter, enum channel channel, uint64_t count_now,
                      uint64_t events_left, struct rtfit_error *error)
{
    (void)error;
    meter->counter->model->cpus[meter->cpu].alarm_at[channel] = count_now + events_left;
    return true;
}

const struct counter_kind model_counter_kind = {
    .begin_run = begin_run,
    .end_run = end_run,
    .read = read_meter,
    .open_alarm = open_alarm,
    .set_alarm = set_alarm,
};

bool model_counter_init(struct counter *counter, const char *cache, struct rtfit_error *error)
{
    struct emulator emulator;

    counter->kind = &model_counter_kind;
    counter->cache = DEFAULT_CACHE;
    if (cache && !parse_cache(cache, &counter->cache, error))
        return FAIL_AT(error, "--cache");
    counter->source = (struct traffic_source){EVIDENCE_MODELLED, true, "model", "model write-backs",
                                              counter->cache.line_bytes};
    return find_emulator(&emulator, -1, error);
}
