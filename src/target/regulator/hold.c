#include "target/regulator/hold.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "target/interrupt.h"
#include "target/regulator/attach.h"

/* Reading a meter interrupts its CPU, so the counter's coverage is checked only this often. */
#define AUDIT_NS NS_PER_S

struct hold {
    struct crew crew;
    /* One for each program. */
    struct parking *parkings;
    size_t parking_count;
    uint64_t start_ns;
    uint64_t next_audit_ns;
};

static bool check_program(const struct process_list *programs, size_t index,
                          struct rtfit_error *error)
{
    struct process_list threads = {0};
    pid_t pid = programs->items[index];

    if (!process_is_alive(pid))
        return FAIL(error, "there is no process %d, or it has ended", pid);
    if (process_is_our_ancestor(pid))
        return FAIL(error,
                    "process %d is rtfit or above it, so stalling it would stall the regulator; "
                    "name the program itself",
                    pid);
    if (kill(pid, 0) != 0)
        return FAIL(error, "process %d belongs to another user; run rtfit as root", pid);
    bool ok = attach_list_threads(&pid, 1, &threads, error);

    for (size_t i = 0; ok && i < programs->count; i++) {
        if (i != index && process_list_has(&threads, programs->items[i]))
            ok = FAIL(error,
                      "process %d is a part of process %d, and would be counted twice; "
                      "name only the second",
                      programs->items[i], pid);
    }
    free(threads.items);
    return ok;
}

bool hold_check_programs(const struct process_list *programs, cpu_set_t *cpus,
                         struct rtfit_error *error)
{
    struct process_list threads = {0};
    cpu_set_t online = cpus_online();
    bool ok = true;

    for (size_t i = 0; ok && i < programs->count; i++)
        ok = check_program(programs, i, error);
    ok = ok && attach_list_threads(programs->items, programs->count, &threads, error);
    CPU_ZERO(cpus);
    for (size_t i = 0; i < threads.count; i++) {
        cpu_set_t allowed;

        if (sched_getaffinity(threads.items[i], sizeof(allowed), &allowed) == 0)
            CPU_OR(cpus, cpus, &allowed);
    }
    CPU_AND(cpus, cpus, &online);
    free(threads.items);
    return ok && (CPU_COUNT(cpus) > 0 || FAIL(error, "the program has ended"));
}

bool hold_check_counter(const struct counter *counter, bool whole_cpus, struct rtfit_error *error)
{
    if (counter->kind == &model_counter_kind)
        return FAIL(error, "the cache model counts only the programs that rtfit starts; name a "
                           "perf event with --event");
    return !whole_cpus || !counter->kind || counter->kind == &perf_counter_kind ||
           FAIL(error,
                "the event %s counts one program, and not a whole CPU; name the program "
                "with --pid, or a perf event with --event",
                counter->source.read_event);
}

static const struct cpu_regulation *find_cpu(const struct hold_setup *setup, int cpu)
{
    for (size_t i = 0; i < setup->cpu_count; i++) {
        if (setup->cpus[i].cpu == cpu)
            return &setup->cpus[i];
    }
    return NULL;
}

static struct regulation smallest_regulation(const struct hold_setup *setup)
{
    struct regulation least = setup->cpus[0].regulation;

    for (size_t i = 1; i < setup->cpu_count; i++) {
        for (enum channel channel = READS; channel < CHANNELS; channel++)
            least.events[channel] =
                min_u64(least.events[channel], setup->cpus[i].regulation.events[channel]);
    }
    return least;
}

static bool open_cpu_lane(struct hold *hold, const struct hold_setup *setup, int cpu,
                          struct rtfit_error *error)
{
    const struct cpu_regulation *given = find_cpu(setup, cpu);

    if (!given)
        return true;
    struct lane *lane = crew_add_lane(&hold->crew, &given->regulation);

    lane->in_use = true;
    return meter_open(&lane->meter, setup->counter, ANY_PROCESS, cpu, error) &&
           lane_open_alarms(lane, error);
}

/* The lane sleeps until a program comes, unless one of them may be there now. */
static bool open_program_lane(struct hold *hold, const struct hold_setup *setup, int cpu,
                              const cpu_set_t *used, struct rtfit_error *error)
{
    const struct cpu_regulation *given = find_cpu(setup, cpu);
    struct regulation regulation = given ? given->regulation : smallest_regulation(setup);
    struct lane *lane = crew_add_lane(&hold->crew, &regulation);
    struct perf_event_attr ring = {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY};

    lane->attached = true;
    lane->in_use = cpu == ANY_CPU || cpus_contain(used, cpu);
    lane->meter = (struct meter){.counter = setup->counter, .pid = ANY_PROCESS, .cpu = cpu};
    return (cpu == ANY_CPU || lane_open_alarms(lane, error)) &&
           (lane->in_use || alarm_open(ring, ANY_PROCESS, cpu, "CPU time", &lane->arrival, error));
}

/* Every thread takes descriptors on every CPU. */
static void allow_all_descriptors(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

static bool open_for_cpus(struct hold *hold, const struct hold_setup *setup,
                          struct rtfit_error *error)
{
    const cpu_set_t *online = &hold->crew.online;
    bool ok = true;

    for (int cpu = cpus_next(online, -1); ok && cpu >= 0; cpu = cpus_next(online, cpu))
        ok = open_cpu_lane(hold, setup, cpu, error);
    return ok && (hold->crew.lane_count == setup->cpu_count ||
                  FAIL(error, "only CPUs %s are online", cpus_format(online).text));
}

static bool open_for_running(struct hold *hold, const struct hold_setup *setup,
                             struct rtfit_error *error)
{
    const cpu_set_t *online = &hold->crew.online;
    cpu_set_t used;
    bool ok = hold_check_programs(setup->programs, &used, error);

    if (setup->method == METHOD_SIGNALS)
        ok = ok && open_program_lane(hold, setup, ANY_CPU, &used, error);
    for (int cpu = cpus_next(online, -1); ok && setup->method != METHOD_SIGNALS && cpu >= 0;
         cpu = cpus_next(online, cpu))
        ok = open_program_lane(hold, setup, cpu, &used, error);
    for (size_t i = 0; ok && i < hold->parking_count; i++)
        ok = attach_program(&hold->crew, setup->programs->items[i], &hold->parkings[i], error);
    return ok;
}

static bool open_polled_lane(struct hold *hold, const struct hold_setup *setup,
                             struct rtfit_error *error)
{
    struct lane *lane = crew_add_lane(&hold->crew, &setup->cpus[0].regulation);

    lane->in_use = true;
    return meter_open(&lane->meter, setup->counter, ANY_PROCESS, ANY_CPU, error);
}

/* The count cannot tell the programs apart, so a lane's signals are for all that may run there. */
static bool open_for_run(struct hold *hold, const struct hold_setup *setup,
                         struct rtfit_error *error)
{
    bool polls = setup->method == METHOD_SIGNALS;
    bool ok = polls ? open_polled_lane(hold, setup, error) : open_for_cpus(hold, setup, error);

    for (size_t i = 0; ok && i < hold->parking_count; i++) {
        struct process_list program = {&setup->programs->items[i], 1};
        cpu_set_t used;

        ok = hold_check_programs(&program, &used, error);
        for (size_t index = 0; ok && index < hold->crew.lane_count; index++) {
            struct lane *lane = &hold->crew.lanes[index];

            if (polls || cpus_contain(&used, lane->meter.cpu))
                ok = ARRAY_PUSH(&lane->programs, (struct lane_program){&hold->parkings[i]}, error);
        }
    }
    return ok;
}

static bool open_for_programs(struct hold *hold, const struct hold_setup *setup,
                              struct rtfit_error *error)
{
    const struct process_list *programs = setup->programs;
    bool ok = true;

    hold->parkings = calloc(programs->count, sizeof(*hold->parkings));
    if (!hold->parkings)
        return FAIL_NO_MEMORY(error);
    allow_all_descriptors();
    for (size_t i = 0; ok && i < programs->count; i++)
        ok = parking_open(&hold->parkings[hold->parking_count++], 0, programs->items[i], error);
    return ok && (setup->counter->in_run ? open_for_run(hold, setup, error)
                                         : open_for_running(hold, setup, error));
}

bool hold_begin(const struct hold_setup *setup, struct hold **hold, struct rtfit_error *error)
{
    *hold = calloc(1, sizeof(**hold));
    if (!*hold)
        return FAIL_NO_MEMORY(error);
    /* A regulator that Ctrl-Z had stopped would hold nothing, or leave a program stopped. */
    signal(SIGTSTP, SIG_IGN);
    signal(SIGTTOU, SIG_IGN);
    bool ok = crew_open(&(*hold)->crew, error) &&
              (setup->programs->count > 0 ? open_for_programs(*hold, setup, error)
                                          : open_for_cpus(*hold, setup, error));

    (*hold)->start_ns = clock_now_ns();
    (*hold)->next_audit_ns = (*hold)->start_ns + AUDIT_NS;
    return ok && crew_start(&(*hold)->crew, error);
}

static bool audit(struct hold *hold, struct rtfit_error *error)
{
    cpu_set_t online = cpus_online();

    if (clock_now_ns() < hold->next_audit_ns)
        return true;
    hold->next_audit_ns = clock_now_ns() + AUDIT_NS;
    if (!CPU_EQUAL(&online, &hold->crew.online))
        return FAIL(error, "the budget is no longer in force: the online CPUs changed to %s",
                    cpus_format(&online).text);
    return crew_check_coverage(&hold->crew, error);
}

static bool tend_programs(struct hold *hold, uint64_t *wake_ns, bool *over,
                          struct rtfit_error *error)
{
    *over = hold->parking_count > 0;
    for (size_t i = 0; i < hold->parking_count; i++) {
        uint64_t next_ns;

        if (!parking_refresh(&hold->parkings[i], &next_ns, error) ||
            !parking_check(&hold->parkings[i], error))
            return false;
        *wake_ns = min_u64(*wake_ns, next_ns);
        *over = *over && !parking_has_survivor(&hold->parkings[i]);
    }
    return true;
}

bool hold_watch(struct hold *hold, uint64_t deadline_ns, bool *over, struct rtfit_error *error)
{
    do {
        struct pollfd interrupt = {interrupt_fd(), POLLIN, 0};
        uint64_t wake_ns = min_u64(deadline_ns, hold->next_audit_ns);

        if (!tend_programs(hold, &wake_ns, over, error) || !crew_check(&hold->crew, error) ||
            !audit(hold, error))
            return false;
        struct timespec timeout = ns_to_timespec(excess_u64(wake_ns, clock_now_ns()));

        if (!*over)
            ppoll(&interrupt, 1, &timeout, NULL);
        *over |= interrupt_signal() != 0;
    } while (!*over && clock_now_ns() < deadline_ns);
    return true;
}

bool hold_progress(const struct hold *hold, size_t index, struct hold_progress *progress)
{
    if (index >= hold->crew.lane_count)
        return false;
    const struct lane *lane = &hold->crew.lanes[index];
    const struct lane_progress *now = &lane->progress;

    *progress =
        (struct hold_progress){lane->meter.cpu,
                               now->periods,
                               now->stalled_periods,
                               now->unheld_periods,
                               {now->events[READS], now->events[WRITES]},
                               {lane->regulation.events[READS], lane->regulation.events[WRITES]},
                               now->updated_ns};
    return true;
}

bool hold_end(struct hold *hold, struct regulated_run *run, struct rtfit_error *error)
{
    if (!hold)
        return true;
    crew_stop(&hold->crew);
    if (run)
        run->wall_ns = max_u64(clock_now_ns() - hold->start_ns, 1);
    bool ok = !run || crew_close_books(&hold->crew, run, error);

    crew_close(&hold->crew);
    for (size_t i = 0; i < hold->parking_count; i++)
        parking_close(&hold->parkings[i]);
    free(hold->parkings);
    free(hold);
    return ok;
}
