#include "plan/evidence.h"

#include <string.h>

#include "base/units.h"
#include "memory/survey.h"
#include "plan/task_memory.h"
#include "recording/run_flags.h"

/* CPU time is sampled a little apart from wall time, so these leave room. */
#define SLEEPING_BELOW 0.9
#define PARALLEL_ABOVE 1.1

static bool note_machine(struct system *system, const struct recording *recording,
                         struct rtfit_error *error)
{
    static const char *const keys[] = {"architecture", "board", "cpu_id", "power_mode",
                                       "cpu_max_khz"};

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *value = recording_text(recording, keys[i]);
        struct plan_setting fact = {keys[i]};
        size_t at = 0;

        while (at < system->machine.count && system->machine.items[at].key != keys[i])
            at++;
        if (value && at == system->machine.count &&
            (!system_keep(system, value, &fact.value, error) ||
             !ARRAY_PUSH(&system->machine, fact, error)))
            return false;
        struct plan_setting *known = value ? &system->machine.items[at] : NULL;

        if (!known || !known->value || strcmp(known->value, value) == 0)
            continue;
        if (system->board.machine_count == 0 &&
            !word_list_add(&system->doubts, error,
                           "The recordings stand for one board and clock setting, although the %s "
                           "of %s is '%s' and that of an earlier one is '%s'.",
                           keys[i], recording_name(recording), value, known->value))
            return false;
        known->value = NULL;
    }
    return true;
}

static bool note_doubts(struct system *system, const struct recording *recording,
                        bool matches_board, struct rtfit_error *error)
{
    const char *name = recording_name(recording);
    const char *caveats[] = {recording_text(recording, "caveat"),
                             recording_text(recording, PROPERTY_ACCELERATOR_CAVEAT)};
    struct word_list *doubts = &system->doubts;

    if (system->board.machine_count > 0 && !matches_board &&
        !word_list_add(doubts, error,
                       "%s is from this board, at its clocks: the file does not say.", name))
        return false;
    for (size_t i = 0; i < COUNT_OF(caveats); i++) {
        if (caveats[i] &&
            !word_list_add(doubts, error, "The event of %s counts enough, although: %s.", name,
                           caveats[i]))
            return false;
    }
    return recording_number(recording, "kernel_counted") != 0 ||
           recording_traffic_source(recording).emulated ||
           word_list_add(
               doubts, error,
               "The program of %s causes no traffic in kernel mode, which was not counted.", name);
}

static bool add_recording(struct system *system, struct system_task *task,
                          struct recording *recording, struct rtfit_error *error)
{
    bool has_traffic = recording_traffic_source(recording).evidence != EVIDENCE_NONE;
    bool compared;

    /* Memory does not depend on the clocks, and any allocator's model replays it. */
    if (!has_traffic && recording_is_traced(recording))
        return true;
    task->evidence.beside_thrasher |= recording_text(recording, "beside") != NULL;
    recording_warn_of_flags(recording);
    return board_check_recording(&system->board, recording, &compared, error) &&
           workload_add(&task->evidence.workload, recording, error) &&
           note_machine(system, recording, error) &&
           note_doubts(system, recording, compared, error);
}

static bool has_commands(const struct system_task *task)
{
    return task->evidence.workload.commands.count > 0;
}

enum evidence evidence_of_task(const struct system_task *task)
{
    const struct workload *workload = &task->evidence.workload;
    enum evidence of_commands =
        has_commands(task) ? evidence_of_commands(workload->accelerator_event) : EVIDENCE_MEASURED;

    return of_commands > workload->source.evidence ? of_commands : workload->source.evidence;
}

const struct system_task *first_cpu_task(const struct system *system)
{
    for (size_t i = 0; i < system->tasks.count; i++) {
        if (system->tasks.items[i].cpus.count > 0)
            return &system->tasks.items[i];
    }
    return NULL;
}

static bool check_consent(const struct system *system, const struct system_task *task,
                          struct rtfit_error *error)
{
    const struct workload *workload = &task->evidence.workload;
    bool proxy = evidence_of_task(task) == EVIDENCE_PROXY;
    bool emulated = workload->source.emulated;

    if (proxy && !system->accepts[ACCEPT_PROXY])
        return FAIL(error,
                    "the traffic of %s is proxy evidence (%s), not DRAM traffic; record it with a "
                    "memory counter, or consent with 'accept: [proxy%s]' in the system file",
                    task->name,
                    workload->source.evidence == EVIDENCE_PROXY ? workload->source.read_event
                                                                : workload->accelerator_event,
                    emulated || system->accepts[ACCEPT_EMULATED] ? ", emulated" : "");
    return !emulated || system->accepts[ACCEPT_EMULATED] ||
           FAIL(error,
                "the times of %s are emulated, not the hardware's; record it with a memory "
                "counter, or consent with 'accept: [%semulated]' in the system file",
                task->name, system->accepts[ACCEPT_PROXY] ? "proxy, " : "");
}

/* Traffic that no budget of the plan covers would load DRAM unseen. */
static bool check_placement(const struct system_task *task, struct rtfit_error *error)
{
    const struct workload *workload = &task->evidence.workload;
    bool cpu_beside_commands = has_commands(task) && !source_is_of_commands(&workload->source);

    if (!task->accelerator && workload->every_command.count > 0)
        return FAIL(error, "%s gave commands to an accelerator; name it with 'accelerator'",
                    task->name);
    if (task->cpus.count == 0)
        return !cpu_beside_commands ||
               FAIL(error, "%s has traffic on a CPU too; name it with 'cpu'", task->name);
    if (source_is_of_commands(&workload->source) || (task->accelerator && !has_commands(task)))
        return FAIL(error,
                    "%s has a CPU and only one side of its traffic was recorded; record both with "
                    "--accelerator-event, or leave 'cpu' or 'accelerator' out",
                    task->name);
    return true;
}

static bool judge_cpu_time(struct system_task *task, struct rtfit_error *error)
{
    const struct workload *workload = &task->evidence.workload;
    double wall_ns = 0;
    double cpu_ns = 0;

    /* A job's first and last samples hold CPU time from outside it, so they are left out. */
    for (size_t i = 0; i < workload->runs.count; i++) {
        const struct samples *run = &workload->runs.items[i];

        if (run->count < 3 || last_sample(run)->cpu_ns == 0)
            continue;
        wall_ns += (double)(run->items[run->count - 2].wall_ns - run->items[0].wall_ns);
        cpu_ns += (double)(run->items[run->count - 2].cpu_ns - run->items[0].cpu_ns);
    }
    task->evidence.sleeps = cpu_ns < SLEEPING_BELOW * wall_ns;
    /* An accelerator that is played by the CPUs, as OpenCL's may be, adds its own time. */
    return task->accelerator || cpu_ns <= PARALLEL_ABOVE * wall_ns * (double)task->cpus.count ||
           FAIL(error,
                "%s kept %.1f CPUs busy when it was recorded, so it would take longer on %zu; "
                "give it more 'cpus', or record it on as many with --cpu",
                task->name, cpu_ns / wall_ns, task->cpus.count);
}

/* One regulator counts one event on every CPU, and one schedule has one kind of time. */
static bool check_mixes(const struct system *system, const struct system_task *task,
                        struct rtfit_error *error)
{
    const struct traffic_source *ours = &task->evidence.workload.source;

    for (const struct system_task *other = system->tasks.items; other < task; other++) {
        const struct traffic_source *theirs = &other->evidence.workload.source;
        bool on_cpus = task->cpus.count > 0 && other->cpus.count > 0;

        if ((on_cpus || (task->accelerator && task->accelerator == other->accelerator)) &&
            ours->emulated != theirs->emulated)
            return FAIL(error,
                        "of %s and %s, one has emulated times and one native, which are never "
                        "mixed; record both the same way",
                        other->name, task->name);
        if (on_cpus &&
            (ours->evidence != theirs->evidence || ours->event_bytes != theirs->event_bytes ||
             (ours->evidence == EVIDENCE_PROXY &&
              strcmp(ours->read_event, theirs->read_event) != 0)))
            return FAIL(error,
                        "%s counts %s (%s) and %s counts %s (%s), but all CPUs are regulated on "
                        "one event; record both with the same",
                        task->name, ours->read_event, format_bytes(ours->event_bytes).text,
                        other->name, theirs->read_event, format_bytes(theirs->event_bytes).text);
    }
    return true;
}

static bool gather_traffic(struct system *system, struct system_task *task,
                           struct recording *const *recordings, size_t count,
                           struct rtfit_error *error)
{
    struct workload *workload = &task->evidence.workload;

    for (size_t i = 0; i < count; i++) {
        if (!add_recording(system, task, recordings[i], error))
            return false;
    }
    if (workload->runs.count == 0)
        return FAIL(error, "none has the memory traffic of %s; add one from 'rtfit record'",
                    task->name);
    if (system->board.line_bytes > 0 && workload->source.size_is_assumed)
        workload->source.event_bytes = system->board.line_bytes;
    /* A counter that never moved has recorded nothing. */
    if (workload->flags & RUN_WRITES_NEVER_MOVED)
        *workload->source.write_event = '\0';
    if (system->regulate_writes && task->cpus.count > 0 && !*workload->source.write_event)
        return FAIL(error,
                    "the writes of %s were not recorded, so no write budget can be planned; record "
                    "them with --write-event, or leave 'regulate_writes' out",
                    task->name);
    return check_consent(system, task, error) && check_placement(task, error) &&
           check_mixes(system, task, error) && judge_cpu_time(task, error) &&
           (task->cpus.count == 0 ||
            workload_add_latency(workload, system->board.contention_latency_ns, error));
}

bool evidence_gather(struct system *system, struct system_task *task,
                     struct recording *const *recordings, size_t count, struct rtfit_error *error)
{
    if (gather_traffic(system, task, recordings, count, error))
        return task_memory_estimate(system, task, recordings, count, error);
    yaml_place(place_of(task->place, "recordings"), error);
    return false;
}
