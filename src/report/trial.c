#include "report/trial.h"

#include <inttypes.h>

#include "base/log.h"
#include "report/paragraph.h"
#include "report/printable.h"
#include "report/table.h"
#include "report/traffic.h"
#include "report/verify.h"

static const struct {
    const char *name;
    const char *text;
} budget_kinds[] = {
    [BUDGETS_NONE] = {"none", "none in force (--no-budgets)"},
    [BUDGETS_THROTTLE] = {"throttle", "exact (throttle threads), on the programs started here"},
    [BUDGETS_SIGNALS] = {"signals", "approximate (signals), on the programs started here"},
    [BUDGETS_APPLIED] = {"applied", "those that 'rtfit apply' has in force"},
};

void warn_of_trial(const struct trial_outcome *outcome)
{
    const struct plan *plan = outcome->plan;

    if (!plan->holds)
        log_warning("%s does not hold, so meeting every deadline here does not make it safe",
                    plan->file);
    if (!outcome->is_realtime && plan->tasks.count > 1)
        log_warning("SCHED_FIFO is denied, so nice values stand in for the priorities and a task "
                    "can be delayed by a lower one; run as root or with CAP_SYS_NICE");
    if (outcome->together_ns < outcome->wall_ns / 2)
        log_warning("all the tasks ran together for only %s of %s, since one ran out of jobs; give "
                    "it a longer `command`, or give --duration",
                    format_duration(outcome->together_ns).text,
                    format_duration(outcome->wall_ns).text);
    for (size_t i = 0; i < plan->tasks.count; i++) {
        uint64_t early = outcome->tasks[i].early_jobs;

        if (early > 0)
            log_warning("%s began %s job%s less than a period after another that was still open, "
                        "which the plan does not allow for",
                        plan->tasks.items[i].name, format_count(early).text, plural(early));
    }
    for (size_t i = 0; i < outcome->cpus.count; i++) {
        const struct cpu_outcome *cpu = &outcome->cpus.items[i];

        if (cpu->unheld_periods > 0)
            log_warning("the budget of CPU %" PRIu64 " did not hold in %s period%s", cpu->cpu->cpu,
                        format_count(cpu->unheld_periods).text, plural(cpu->unheld_periods));
    }
}

static uint64_t achieved_bytes_per_s(const struct plan *plan, const struct cpu_outcome *cpu)
{
    return bandwidth_of(cpu->reads, cpu->event_bytes, max_u64(cpu->periods, 1) * plan->period_ns);
}

static bool print_tasks(const struct trial_outcome *outcome, FILE *out, struct rtfit_error *error)
{
    struct table table = {.alignment = "lrrrrrrrrl"};

    table_headings(&table, "||response||planned||over|left its||");
    table_headings(&table, "task|jobs|median|longest|bound|deadline|bound|envelope|misses|");
    for (size_t i = 0; i < outcome->plan->tasks.count; i++) {
        const struct task_outcome *row = &outcome->tasks[i];

        table_cell(&table, "%s", row->task->name);
        table_cell(&table, "%s", format_count(row->responses_ns.count).text);
        table_cell(&table, "%s", format_duration(row->median_ns).text);
        table_cell(&table, "%s", format_duration(row->longest_ns).text);
        table_cell(&table, "%s", format_duration(row->task->response_ns).text);
        table_cell(&table, "%s", format_duration(row->task->deadline_ns).text);
        table_cell(&table, "%s", format_count(row->over_bound).text);
        table_cell(&table, "%s", format_count(row->over_envelope).text);
        table_cell(&table, "%s", format_count(row->deadline_misses).text);
        table_cell(&table, "%s", row->deadline_misses > 0 ? "MISSED" : "met");
    }
    fputc('\n', out);
    return table_print(&table, out, error);
}

static bool print_cpus(const struct trial_outcome *outcome, FILE *out, struct rtfit_error *error)
{
    const struct plan *plan = outcome->plan;
    struct table table = {.alignment = "rlrrr"};

    if (outcome->cpus.count == 0)
        return true;
    table_headings(&table, "CPU|runs|budget|mean reads|periods stalled");
    for (size_t i = 0; i < outcome->cpus.count; i++) {
        const struct cpu_outcome *row = &outcome->cpus.items[i];

        table_cell(&table, "%" PRIu64, row->cpu->cpu);
        table_cell(&table, "%s", cpu_role_names[row->cpu->role]);
        table_cell(&table, "%s",
                   format_bandwidth(
                       bandwidth_of(row->cpu->budget_events, plan->event_bytes, plan->period_ns))
                       .text);
        table_cell(&table, "%s", format_bandwidth(achieved_bytes_per_s(plan, row)).text);
        table_cell(&table, "%s of %s", format_count(row->stalled_periods).text,
                   format_count(row->periods).text);
    }
    fputc('\n', out);
    return table_print(&table, out, error);
}

static void print_heading(const struct trial_outcome *outcome, FILE *out)
{
    size_t tasks = outcome->plan->tasks.count;

    fprintf(out, "Plan:    %s, with %zu task%s for %s %s%s\n", printable(outcome->plan->file).text,
            tasks, plural(tasks), format_duration(outcome->wall_ns).text,
            outcome->is_realtime ? "under SCHED_FIFO" : "with nice values for priorities",
            outcome->ran_best_effort ? ", beside its best-effort command" : "");
    print_evidence(&outcome->source, out);
    fprintf(out, "Budgets: %s\n", budget_kinds[outcome->budgets].text);
    for (size_t i = 0; outcome->budgets != BUDGETS_NONE && i < outcome->accelerators.count; i++) {
        const struct accelerator_outcome *row = &outcome->accelerators.items[i];

        fprintf(out, "         %s is %s to %s", printable(row->accelerator->name).text,
                row->is_limited ? "limited" : "NOT limited",
                format_bandwidth(row->accelerator->bytes_per_s).text);
        if (row->commands != NOT_RECORDED)
            fprintf(out, ": its gate held back %s of %s commands",
                    format_count(row->delayed_commands).text, format_count(row->commands).text);
        fputc('\n', out);
    }
}

static void print_causes(const struct task_outcome *row, FILE *out)
{
    const struct plan_task *task = row->task;
    bool left_envelope = row->over_envelope != NOT_RECORDED && row->over_envelope > 0;
    bool broke_bound = row->over_bound != NOT_RECORDED && row->over_bound > 0;
    struct rtfit_error text = {0};

    if (row->deadline_misses > 0)
        error_append(&text, "It missed its deadline by up to %s. ",
                     format_duration(row->longest_ns - task->deadline_ns).text);
    if (left_envelope)
        error_append(&text,
                     "A job read at least %s times, and no recorded one more than %s: record "
                     "it on this input and plan again.",
                     format_count(row->most_reads).text, format_count(task->most_reads).text);
    else if (broke_bound)
        error_append(&text,
                     "A job took %s longer than the plan allows: it computed for longer, or "
                     "was delayed by more, than was recorded.",
                     format_duration(row->longest_ns - task->response_ns).text);
    if (!*text.message)
        return;
    error_prefix(&text, "%s", task->name);
    print_paragraph("", text.message, out);
}

bool print_trial(const struct trial_outcome *outcome, FILE *out, struct rtfit_error *error)
{
    uint64_t misses = trial_deadline_misses(outcome);
    uint64_t jobs = 0;

    print_heading(outcome, out);
    if (!print_tasks(outcome, out, error) || !print_cpus(outcome, out, error))
        return false;
    fputc('\n', out);
    for (size_t i = 0; i < outcome->plan->tasks.count; i++) {
        jobs += outcome->tasks[i].responses_ns.count;
        print_causes(&outcome->tasks[i], out);
    }
    fprintf(out, "%s of %s jobs %s their deadline.%s\n",
            format_count(misses > 0 ? misses : jobs).text, format_count(jobs).text,
            misses > 0 ? "missed" : "met", verdict_caveat(&outcome->source));
    return true;
}

static json_t *json_task(const struct task_outcome *row)
{
    return json_pack(
        "{s:o s:s s:o s:o s:o s:o s:o s:o s:o s:o s:o s:o}", "name", json_text(row->task->name),
        "unit", row->has_jobs ? "job" : "run", "job_count", json_quantity(row->responses_ns.count),
        "median_ns", json_quantity(row->median_ns), "longest_ns", json_quantity(row->longest_ns),
        "response_ns", json_quantity(row->task->response_ns), "deadline_ns",
        json_quantity(row->task->deadline_ns), "deadline_misses",
        json_quantity(row->deadline_misses), "jobs_over_bound", json_quantity(row->over_bound),
        "jobs_over_envelope", json_quantity(row->over_envelope), "most_read_events",
        json_quantity(row->most_reads), "recorded_read_events",
        json_quantity(row->task->most_reads));
}

static json_t *json_cpu(const struct plan *plan, const struct cpu_outcome *row)
{
    return json_pack(
        "{s:o s:s s:o s:o s:o s:o s:o}", "cpu", json_quantity(row->cpu->cpu), "role",
        cpu_role_names[row->cpu->role], "budget_events", json_quantity(row->cpu->budget_events),
        "achieved_bytes_per_s", json_quantity(achieved_bytes_per_s(plan, row)), "periods",
        json_quantity(row->periods), "stalled_periods", json_quantity(row->stalled_periods),
        "unheld_periods", json_quantity(row->unheld_periods));
}

static json_t *json_accelerator(const struct accelerator_outcome *row)
{
    return json_pack("{s:o s:b s:o s:o s:o}", "name", json_text(row->accelerator->name), "limited",
                     row->is_limited, "commands", json_quantity(row->commands), "delayed_commands",
                     json_quantity(row->delayed_commands), "charged_bytes",
                     json_quantity(row->charged_bytes));
}

json_t *json_trial(const struct trial_outcome *outcome)
{
    uint64_t misses = trial_deadline_misses(outcome);
    json_t *tasks = json_array();
    json_t *cpus = json_array();
    json_t *accelerators = json_array();

    for (size_t i = 0; i < outcome->plan->tasks.count; i++)
        tasks = json_with(tasks, json_task(&outcome->tasks[i]));
    for (size_t i = 0; i < outcome->cpus.count; i++)
        cpus = json_with(cpus, json_cpu(outcome->plan, &outcome->cpus.items[i]));
    for (size_t i = 0; i < outcome->accelerators.count; i++)
        accelerators = json_with(accelerators, json_accelerator(&outcome->accelerators.items[i]));
    json_t *object = json_pack(
        "{s:i s:o s:b s:o s:s s:b s:b s:o s:o s:o s:o s:o}", VERIFY_FORMAT_KEY,
        VERIFY_FORMAT_VERSION, "plan", json_text(outcome->plan->file), "holds", misses == 0,
        "deadline_misses", json_quantity(misses), "method", budget_kinds[outcome->budgets].name,
        "realtime", outcome->is_realtime, "best_effort", outcome->ran_best_effort, "wall_ns",
        json_quantity(outcome->wall_ns), "together_ns", json_quantity(outcome->together_ns),
        "tasks", tasks, "cpus", cpus, "accelerators", accelerators);

    return json_with_evidence(object, &outcome->source);
}
