#include "plan/assumptions.h"

#include <stdarg.h>
#include <string.h>

#include "base/text.h"
#include "plan/evidence.h"
#include "plan/wording.h"
#include "recording/gpu.h"

/* A plan stays a file that people can read, whatever the recordings lack. */
#define MAX_ASSUMPTIONS 200

struct list {
    struct plan *plan;
    const struct resources *resources;
    const struct system *system;
    struct rtfit_error *error;
    size_t left_out;
    bool failed;
};

typedef bool task_test(const struct list *list, const struct system_task *task);

static void assume(struct list *list, const char *format, ...) PRINTF_LIKE(2);

static void assume(struct list *list, const char *format, ...)
{
    struct texts *assumptions = &list->plan->assumptions;
    char sentence[1024];
    const char *kept;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(sentence, sizeof(sentence), format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < assumptions->count; i++) {
        if (strcmp(assumptions->items[i], sentence) == 0)
            return;
    }
    if (assumptions->count == MAX_ASSUMPTIONS)
        list->left_out++;
    else if (!list->failed)
        list->failed = !plan_keep(list->plan, &kept, list->error, "%s", sentence) ||
                       !texts_add(assumptions, kept, list->error);
}

static const struct workload *workload_of(const struct system_task *task)
{
    return &task->evidence.workload;
}

static bool is_emulated(const struct list *list, const struct system_task *task)
{
    (void)list;
    return workload_of(task)->source.emulated;
}

static bool is_proxy(const struct list *list, const struct system_task *task)
{
    (void)list;
    return evidence_of_task(task) == EVIDENCE_PROXY;
}

static bool is_modelled(const struct list *list, const struct system_task *task)
{
    (void)list;
    return evidence_of_task(task) == EVIDENCE_MODELLED;
}

static bool is_multiplexed(const struct list *list, const struct system_task *task)
{
    (void)list;
    return workload_of(task)->flags & RUN_MULTIPLEXED;
}

static bool lacks_thrasher(const struct list *list, const struct system_task *task)
{
    return task->cpus.count > 0 && !task->evidence.beside_thrasher &&
           !list->system->board.partitioned_cache && list->system->accepts[ACCEPT_NO_THRASHER];
}

static bool lacks_writes(const struct list *list, const struct system_task *task)
{
    (void)list;
    return task->cpus.count > 0 && !*workload_of(task)->source.write_event;
}

static bool has_free_writes(const struct list *list, const struct system_task *task)
{
    return task->cpus.count > 0 && *workload_of(task)->source.write_event &&
           !list->system->regulate_writes;
}

static bool shares_a_cpu(const struct list *list, const struct system_task *task)
{
    for (size_t i = 0; i < list->system->tasks.count; i++) {
        if (&list->system->tasks.items[i] != task &&
            tasks_share_a_cpu(task, &list->system->tasks.items[i]))
            return true;
    }
    return false;
}

static bool must_not_sleep(const struct list *list, const struct system_task *task)
{
    return task->cpus.count == 1 && !task->sleeps && !task->evidence.sleeps &&
           shares_a_cpu(list, task);
}

static bool has_no_cpu(const struct list *list, const struct system_task *task)
{
    (void)list;
    return task->cpus.count == 0;
}

static bool lacks_accelerator_writes(const struct list *list, const struct system_task *task)
{
    return task->accelerator && !demand_of(list->resources, task)->phased.profile.has_writes;
}

static bool uses_an_accelerator(const struct list *list, const struct system_task *task)
{
    (void)list;
    return task->accelerator != NULL;
}

static bool uses_cuda(const struct list *list, const struct system_task *task)
{
    (void)list;
    return strcmp(workload_of(task)->accelerator_event, GPU_EVENT) == 0;
}

static bool counts_another_event(const struct list *list, const struct system_task *task)
{
    return task->cpus.count > 0 &&
           strcmp(workload_of(task)->source.read_event,
                  workload_of(first_cpu_task(list->system))->source.read_event) != 0;
}

static bool has_given_memory(const struct list *list, const struct system_task *task)
{
    return task->memory_bytes != NOT_RECORDED && list->system->memory_bytes != NOT_RECORDED;
}

static void assume_of_tasks(struct list *list)
{
    static const struct {
        task_test *applies;
        const char *sentence;
    } rows[] = {
        {is_emulated, "The emulated times of %s stand for the hardware's."},
        {is_proxy, "The proxy events of %s stand for DRAM traffic."},
        {is_modelled, "The modelled traffic of %s is no less than the real."},
        {is_multiplexed, "The counts of %s, scaled up from a part of the time, are not too low."},
        {lacks_thrasher,
         "No neighbour evicts the cache lines of %s: no thrasher was beside the recordings."},
        {lacks_writes,
         "The board's writes_per_read holds for %s: writes were neither recorded nor regulated."},
        {has_free_writes,
         "The writes of %s, which are not regulated, stay within their busiest recorded period."},
        {shares_a_cpu, "The priorities of %s are in force, as under SCHED_FIFO. They share no "
                       "lock, and a preemption adds no time or misses beyond the margin."},
        {must_not_sleep, "A job of %s never sleeps, other than for its accelerator. If one does, "
                         "give its task 'sleeps: true'."},
        {has_no_cpu,
         "A CPU is always free to drive the accelerator for %s, and that work causes no traffic."},
        {lacks_accelerator_writes, "The accelerator's writes for %s were not recorded: they follow "
                                   "its writes_per_read, and their limit adds no time."},
        {uses_an_accelerator, "Below saturation, contention does not slow the accelerator for %s."},
        {uses_cuda,
         "The CUDA copies of %s, which are neither recorded nor gated, add no load that matters."},
        {counts_another_event, "The event recorded for %s counts the same as the one that is "
                               "regulated, the first task's."},
        {has_given_memory, "The memory that the system file gives for %s is enough."},
    };

    for (size_t row = 0; row < COUNT_OF(rows); row++) {
        struct names names = {0};

        for (size_t i = 0; i < list->system->tasks.count; i++) {
            if (rows[row].applies(list, &list->system->tasks.items[i]))
                names_add(&names, list->system->tasks.items[i].name);
        }
        if (names.count > 0)
            assume(list, rows[row].sentence, names_text(&names).text);
    }
}

static void assume_of_board(struct list *list)
{
    const struct board *board = &list->system->board;
    const struct calibration *calibration = &board->calibration;
    bool calibrated = calibration->method != CALIBRATION_ENTERED;

    if (!calibrated)
        assume(list, "The board's figures are right: they were entered, not calibrated.");
    if (calibrated && calibration->quick)
        assume(list, "A quick calibration, which is for trying things out, stands for a full one.");
    if (calibrated && calibration->disturbed)
        assume(list, "The other work that ran during calibration did not skew it.");
    if (calibrated && !calibration->saturated)
        assume(list,
               "Calibration did not saturate the DRAM, so its limit is the highest load tested.");
    if (calibrated && calibration->evidence != EVIDENCE_MEASURED)
        assume(list, "The calibration's evidence, which is %s, stands for the DRAM's traffic.",
               evidence_name(calibration->evidence));
    if (board->machine_count == 0)
        assume(list, "The recordings are from this board, at its clocks: it names no machine.");
    if (list->plan->cpus.count == 0)
        return;
    if (board->cpu_count == 0)
        assume(list, "The board has the CPUs that the plan names: it gives no count.");
    if (board->partitioned_cache)
        assume(list, "The cache is partitioned, as it was when the tasks were recorded.");
    if (board->contention_latency_ns == 0)
        assume(list, "Contention adds no latency to a read: the board gives none.");
    if (!list->resources->has_overhead)
        assume(list, "The regulator's overheads, which were not recorded, are zero.");
}

static void assume_of_masters(struct list *list)
{
    static const char *const orders[] = {"in the order of their arrival", "by their priorities"};
    const struct system *system = list->system;

    assume(list, "Nothing else runs on the tasks' CPUs, and every master that the plan does not "
                 "name, CPUs too, is idle.");
    if (system->fixed.count > 0)
        assume(list, "No fixed master exceeds its bandwidth in any period.");
    if (system->best_effort.cpus.count > 0 && !system->regulate_writes)
        assume(
            list,
            "The board's writes_per_read holds for best effort, whose writes are not regulated.");
    for (size_t i = 0; i < list->resources->list.count; i++) {
        const struct resource *resource = &list->resources->list.items[i];

        if (!resource->accelerator)
            continue;
        if (resource->limiter.kind == LIMIT_GATE)
            assume(list,
                   "Every program that uses %s is behind its gate, and no command is faster "
                   "than it was recorded.",
                   resource->accelerator->name);
        else if (resource->tasks.count > 1 && system->arbitration != ARBITRATION_ANY)
            assume(list,
                   "%s takes its tasks' commands %s. If not, give the system 'arbitration: any'.",
                   resource->accelerator->name, orders[system->arbitration]);
    }
}

static void assume_of_memory(struct list *list)
{
    const struct system *system = list->system;

    if (system->memory_bytes == NOT_RECORDED) {
        assume(list, "There is memory enough: the system file gives no 'memory'.");
        return;
    }
    assume(list, "'memory' is what the kernel and all other programs leave free.");
    for (size_t i = 0; i < system->tasks.count; i++) {
        const struct caveats *caveats = &system->tasks.items[i].evidence.memory_caveats;

        for (size_t j = 0; j < caveats->list.count; j++) {
            const char *text = caveats->list.items[j].text;

            if (caveats->list.items[j].kind == CAVEAT_NOTE)
                assume(list, "Of the memory of %s: %s%s", system->tasks.items[i].name, text,
                       text_ends_with(text, ".") ? "" : ".");
        }
    }
}

bool plan_add_assumptions(struct plan *plan, const struct resources *resources,
                          struct rtfit_error *error)
{
    struct list list = {plan, resources, resources->system, error};
    const char *rest;

    assume(&list, "The recorded inputs stand for the real ones, and no job comes sooner than its "
                  "task's 'every'.");
    if (list.system->basis == BASIS_ENVELOPE)
        assume(&list, "No job leaves the envelope of the recorded ones, which has no margin.");
    assume_of_tasks(&list);
    assume_of_board(&list);
    assume_of_masters(&list);
    assume_of_memory(&list);
    for (size_t i = 0; i < list.system->doubts.count; i++)
        assume(&list, "%s", list.system->doubts.items[i]);
    return !list.failed &&
           (list.left_out == 0 ||
            (plan_keep(plan, &rest, error, "%zu more about single recordings are left out.",
                       list.left_out) &&
             texts_add(&plan->assumptions, rest, error)));
}
