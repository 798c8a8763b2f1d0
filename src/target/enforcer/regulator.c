/* rtfit's own regulator as an enforcer: on whole CPUs, or on the programs of --pid. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"
#include "target/counter/exercise.h"
#include "target/enforcer/cpu_budget.h"
#include "target/load/published.h"
#include "target/priority.h"
#include "target/regulator/ledger.h"
#include "target/regulator/service.h"

/* One regulator process. Programs on different events need one each. */
struct service_setup {
    struct path path;
    struct counter counter;
    struct cpu_regulation cpus[PLAN_MAX_CPUS];
    size_t cpu_count;
    size_t program_count;
    pid_t programs[];
};

struct group {
    const char *name;
    struct counter_options counter;
    struct process_list programs;
    cpu_set_t cpus;
};

static bool probe(const char *root, struct rtfit_error *error)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY};
    int fd;

    (void)root;
    if (!realtime_is_allowed())
        return FAIL(error, "SCHED_FIFO is denied; run as root or with CAP_SYS_NICE");
    if (!perf_open(attr, ANY_PROCESS, sched_getcpu(), -1, "events", &fd, error))
        return false;
    close(fd);
    return true;
}

static bool start(const struct apply_step *step, const struct apply_request *request,
                  struct rtfit_error *error)
{
    struct service_setup *service = step->context;
    struct process_list programs = {service->programs, service->program_count};
    struct hold_setup setup = {&service->counter, METHOD_THROTTLE, service->cpus,
                               service->cpu_count, &programs};

    (void)request;
    return service_start(service->path.text, &setup, error);
}

static bool set_unless_it_is(struct preparation *work, const char *path, const char *value,
                             struct rtfit_error *error)
{
    char earlier[32];

    return !file_read_line(earlier, sizeof(earlier), "%s", path) || strcmp(earlier, value) == 0 ||
           add_write(work, path, value, earlier, error);
}

/* The share that the kernel keeps for ordinary tasks would be a hole in a whole CPU's limit. */
static bool lift_ration(struct preparation *work, const cpu_set_t *cpus, struct rtfit_error *error)
{
    const char *root = work->request->root;
    bool ok = set_unless_it_is(work, path_of("%s" RT_RUNTIME_PATH, root).text, "-1", error);

    if (!kernel_has_fair_server())
        return ok;
    for (int cpu = cpus_next(cpus, -1); ok && cpu >= 0; cpu = cpus_next(cpus, cpu)) {
        struct path path = path_of("%s" FAIR_SERVER_PATH_FORMAT, root, cpu);

        ok = access(path.text, F_OK) == 0
                 ? set_unless_it_is(work, path.text, "0", error)
                 : add_caveat(work, error,
                              "without debugfs the kernel's fair server stays on, so a CPU can be "
                              "stalled for 88%% of the time at most; --status shows if that is too "
                              "little");
    }
    return ok;
}

static bool open_counter(struct preparation *work, const struct group *group,
                         struct counter *counter, struct rtfit_error *error)
{
    bool writes = first_write_budget(work->plan) != NULL;
    int cpu = cpus_next(&group->cpus, -1);

    if (!counter_choose(&group->counter, &group->cpus, false, counter, error) ||
        !hold_check_counter(counter, group->programs.count == 0, error))
        return false;
    struct placement placement = {.measured = group->cpus};
    struct regulator_setup setup = {counter,
                                    &placement,
                                    {work->plan->period_ns, {1, writes ? 1 : UNLIMITED_EVENTS}},
                                    METHOD_THROTTLE};
    struct rtfit_error why_not;

    return regulator_check(&setup, &why_not, error) &&
           (work->request->dry_run || counter_exercise(counter, cpu, writes, error));
}

/* A budget of one event can stand for another's only where both are memory traffic. */
static bool check_same_kind(struct preparation *work, const struct counter *counter,
                            struct rtfit_error *error)
{
    const struct plan *plan = work->plan;
    const char *event = counter->source.read_event;
    const char *planned = plan->read_event ? plan->read_event : "an event that it does not name";

    if (strcmp(event, planned) == 0)
        return true;
    if (!work->request->event && plan->evidence == EVIDENCE_PROXY && !plan->read_event)
        return FAIL(error, "%s does not name its proxy event; give it with --event", plan->file);
    bool are_traffic =
        plan->evidence != EVIDENCE_PROXY && counter->source.evidence != EVIDENCE_PROXY;

    return add_caveat(
        work, error, "the regulator counts %s, and the plan was made with %s%s", event, planned,
        are_traffic ? "" : "; a proxy is not memory traffic, so the two do not compare");
}

static bool add_budgets(struct preparation *work, const struct group *group,
                        struct service_setup *service, struct rtfit_error *error)
{
    const struct plan *plan = work->plan;
    const struct traffic_source *source = &service->counter.source;
    bool same_event = plan->read_event && strcmp(source->read_event, plan->read_event) == 0;
    uint64_t event_bytes = same_event || !source->event_bytes || source->evidence == EVIDENCE_PROXY
                               ? plan->event_bytes
                               : source->event_bytes;

    for (size_t i = 0; i < plan->cpus.count; i++) {
        const struct plan_cpu *cpu = &plan->cpus.items[i];
        struct cpu_regulation *given = &service->cpus[service->cpu_count++];

        *given = (struct cpu_regulation){(int)cpu->cpu,
                                         {plan->period_ns, {UNLIMITED_EVENTS, UNLIMITED_EVENTS}}};
        for (enum channel channel = READS; channel < CHANNELS; channel++) {
            uint64_t *events = &given->regulation.events[channel];

            if (planned_events(cpu, channel) == NOT_RECORDED)
                continue;
            if (!budget_in_events(work, cpu, channel, event_bytes, INT64_MAX / 2, events, error))
                return false;
            struct enforced_limit limit = limit_of_events(work, cpu, channel, event_bytes, *events);

            limit.place = service->path;
            if (cpus_contain(&group->cpus, given->cpu) && !add_limit(work, &limit, error))
                return false;
        }
    }
    return true;
}

static bool describe(struct apply_step *step, const struct group *group,
                     const struct service_setup *service, struct rtfit_error *error)
{
    const char *event = *service->counter.source.read_event ? service->counter.source.read_event
                                                            : group->counter.event;
    bool ok = word_list_add(&step->action, error, "event=%s", event ? event : "default");

    for (size_t i = 0; ok && i < service->cpu_count; i++) {
        const struct cpu_regulation *cpu = &service->cpus[i];

        if (!cpus_contain(&group->cpus, cpu->cpu))
            continue;
        ok = word_list_add(&step->action, error, "cpu%d=%" PRIu64 "ev", cpu->cpu,
                           cpu->regulation.events[READS]) &&
             (cpu->regulation.events[WRITES] == UNLIMITED_EVENTS ||
              word_list_add(&step->action, error, "cpu%d-writes=%" PRIu64 "ev", cpu->cpu,
                            cpu->regulation.events[WRITES]));
    }
    for (size_t i = 0; ok && i < service->program_count; i++)
        ok = word_list_add(&step->action, error, "pid=%d", service->programs[i]);
    return ok;
}

static bool add_service(struct preparation *work, const struct group *group,
                        struct rtfit_error *error)
{
    struct path path = path_of("%s/%s", work->request->state, group->name);

    if (!add_step(work, WORDS("start-regulator", path.text), WORDS("stop-regulator", path.text),
                  error))
        return false;
    struct apply_step *step = newest_step(work);
    struct service_setup *service =
        calloc(1, sizeof(*service) + group->programs.count * sizeof(pid_t));

    if (!service)
        return FAIL_NO_MEMORY(error);
    step->perform = start;
    step->context = service;
    service->path = path;
    for (; service->program_count < group->programs.count; service->program_count++)
        service->programs[service->program_count] = group->programs.items[service->program_count];
    bool opened = open_counter(work, group, &service->counter, error);

    if (!opened)
        error_prefix(error, "the regulator cannot run");
    return (opened ? check_same_kind(work, &service->counter, error) : tolerate(work, error)) &&
           add_budgets(work, group, service, error) && describe(step, group, service, error);
}

/* What the cache model stood in for is the PMU's own event. */
static struct counter_options counter_of_tasks(const struct preparation *work)
{
    const struct apply_request *request = work->request;
    const struct plan *plan = work->plan;
    struct counter_options options = {request->event, request->write_event};

    if (!options.event && plan->read_event && strcmp(plan->read_event, "model") != 0) {
        options.event = plan->read_event;
        if (!options.write_event && first_write_budget(plan) &&
            strcmp(options.event, LOAD_EVENT) != 0)
            options.write_event = plan->write_event;
    }
    return options;
}

static bool limit_whole_cpus(struct preparation *work, struct rtfit_error *error)
{
    struct group group = {"regulator", counter_of_tasks(work), .cpus = planned_cpus(work->plan)};

    if (*work->request->root) {
        error_set(error, 0,
                  "the regulator would stall this machine's CPUs, and not those under "
                  "--root; name another --enforcer, or the programs with --pid");
        if (!tolerate(work, error))
            return false;
    }
    if (work->plan->best_effort.event &&
        !add_caveat(work, error,
                    "a whole CPU has the tasks' event, so what only '%s' counts is not "
                    "limited; name such a program with --pid",
                    work->plan->best_effort.event))
        return false;
    return check_cpus_online(work, error) && lift_ration(work, &group.cpus, error) &&
           add_service(work, &group, error);
}

/* A program that is on best-effort CPUs alone is counted with their event, where they have one. */
static bool sort_program(struct preparation *work, pid_t pid, struct group groups[2],
                         struct rtfit_error *error)
{
    bool has_two_events = work->plan->best_effort.event && !work->request->event;
    bool may_be_best_effort = false;
    bool may_be_task = false;
    cpu_set_t cpus;

    if (!hold_check_programs(&(struct process_list){&pid, 1}, &cpus, error))
        return false;
    for (int cpu = cpus_next(&cpus, -1); cpu >= 0; cpu = cpus_next(&cpus, cpu)) {
        const struct plan_cpu *planned = plan_find_cpu(work->plan, (uint64_t)cpu);

        if (!planned)
            return FAIL(error,
                        "process %d may run on CPU %d, which has no budget in %s; pin it "
                        "with 'taskset -a -p -c CPU %d'",
                        pid, cpu, work->plan->file, pid);
        may_be_best_effort |= planned->role == ROLE_BEST_EFFORT;
        may_be_task |= planned->role != ROLE_BEST_EFFORT;
    }
    if (has_two_events && may_be_best_effort && may_be_task)
        return FAIL(
            error,
            "process %d may run on CPUs %s, of which some are counted with the best-effort "
            "event %s and some not; pin it with 'taskset -a -p -c CPU %d', or name one --event",
            pid, cpus_format(&cpus).text, work->plan->best_effort.event, pid);
    struct group *group = &groups[has_two_events && may_be_best_effort];

    CPU_OR(&group->cpus, &group->cpus, &cpus);
    return ARRAY_PUSH(&group->programs, pid, error);
}

static bool limit_programs(struct preparation *work, struct rtfit_error *error)
{
    const struct process_list *programs = &work->request->programs;
    struct group groups[] = {{"regulator", counter_of_tasks(work)},
                             {"best-effort-regulator", {work->plan->best_effort.event}}};
    cpu_set_t shared;
    bool ok = hold_check_programs(programs, &shared, error);

    for (size_t i = 0; ok && i < programs->count; i++)
        ok = sort_program(work, programs->items[i], groups, error);
    CPU_AND(&shared, &groups[0].cpus, &groups[1].cpus);
    if (ok && CPU_COUNT(&shared) > 0)
        ok = FAIL(error,
                  "programs on two events would each get the budget of CPU %s; pin them "
                  "apart, or name one --event",
                  cpus_format(&shared).text);
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        ok = ok && (groups[i].programs.count == 0 || add_service(work, &groups[i], error));
        free(groups[i].programs.items);
    }
    return ok && add_caveat(work, error,
                            "only the programs of --pid are limited, and all else on "
                            "their CPUs and the others runs free");
}

static bool limit_cpus(struct preparation *work, struct rtfit_error *error)
{
    uint64_t period_ns = work->plan->period_ns;

    if (period_ns < MIN_PERIOD_NS || period_ns > MAX_PERIOD_NS)
        return FAIL(error,
                    "%s: the regulator cannot keep a period of %s; plan with one of %s to %s",
                    work->plan->file, format_duration(period_ns).text,
                    format_duration(MIN_PERIOD_NS).text, format_duration(MAX_PERIOD_NS).text);
    return work->request->programs.count > 0 ? limit_programs(work, error)
                                             : limit_whole_cpus(work, error);
}

static bool read_back(const struct enforced_limit *limit, struct read_back *found,
                      struct rtfit_error *error)
{
    enum channel channel = strcmp(limit->traffic, "writes") == 0 ? WRITES : READS;
    struct hold_progress progress;
    pid_t pid;

    if (!service_query(limit->place.text, (int)limit->index, &pid, &progress, error))
        return false;
    found->setting = progress.budget_events[channel];
    snprintf(found->text, sizeof(found->text), "%sev", format_count(found->setting).text);
    snprintf(found->remark, sizeof(found->remark),
             "process %d has counted %s events, and stalled in %s of %s periods", pid,
             format_count(progress.events[channel]).text,
             format_count(progress.stalled_periods).text, format_count(progress.periods).text);
    if (progress.unheld_periods > 0)
        snprintf(
            found->fault, sizeof(found->fault),
            "the budget did not hold in %s period%s; keep other threads below priority 99, and "
            "from Linux 6.12 mount debugfs",
            format_count(progress.unheld_periods).text, plural(progress.unheld_periods));
    else if (is_far_over_budget(progress.events[channel], found->setting, progress.periods))
        snprintf(found->fault, sizeof(found->fault),
                 "the mean is %s events a period, and the excess is still being repaid; keep other "
                 "real-time work off that CPU",
                 format_count(progress.events[channel] / max_u64(progress.periods, 1)).text);
    return true;
}

const struct enforcer regulator_enforcer = {
    .name = "regulator",
    .automatic = true,
    .probe = probe,
    .limit_cpus = limit_cpus,
    .read_back = read_back,
};
