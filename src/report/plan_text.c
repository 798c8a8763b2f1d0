#include "report/plan.h"

#include <inttypes.h>

#include "plan/wording.h"
#include "report/paragraph.h"
#include "report/table.h"
#include "report/traffic.h"

static struct phrase place_text(const struct plan_task *task)
{
    struct rtfit_error text = {0};
    struct phrase phrase;

    for (size_t i = 0; i < task->cpus.count; i++)
        error_append(&text, "%s%" PRIu64, i > 0 ? "," : "CPU ", task->cpus.items[i]);
    if (task->accelerator)
        error_append(&text, "%s%s", task->cpus.count > 0 ? " and " : "", task->accelerator);
    snprintf(phrase.text, sizeof(phrase.text), "%.200s", text.message);
    return phrase;
}

static bool print_tasks(const struct plan *plan, FILE *out, struct rtfit_error *error)
{
    struct table table = {.alignment = "llrrrrrrl"};

    table_headings(&table, "task|on|priority|every|alone|response|deadline|memory|");
    for (size_t i = 0; i < plan->tasks.count; i++) {
        const struct plan_task *task = &plan->tasks.items[i];

        table_cell(&table, "%s", task->name);
        table_cell(&table, "%s", place_text(task).text);
        table_cell(&table, "%" PRIu64, task->priority);
        table_cell(&table, "%s", format_duration(task->every_ns).text);
        table_cell(&table, "%s", format_duration(task->alone_ns).text);
        table_cell(&table, "%s",
                   task->response_ns == NOT_RECORDED ? "no bound"
                                                     : format_duration(task->response_ns).text);
        table_cell(&table, "%s", format_duration(task->deadline_ns).text);
        table_cell(&table, "%s", format_bytes(task->footprint_bytes).text);
        table_cell(&table, "%s", task->response_ns > task->deadline_ns ? "MISSED" : "");
    }
    return table_print(&table, out, error);
}

static void add_cpu_setting(struct table *table, const struct plan *plan,
                            const struct plan_cpu *cpu)
{
    struct rtfit_error text = {0};

    error_append(&text, "%s",
                 format_budget(cpu->budget_events, plan->event_bytes, plan->period_ns).text);
    if (cpu->write_budget_events != NOT_RECORDED)
        error_append(&text, ", writes %sev", format_count(cpu->write_budget_events).text);
    if (cpu->smallest_budget_events < cpu->budget_events)
        error_append(&text, ", needs %sev", format_count(cpu->smallest_budget_events).text);
    table_cell(table, "%s%s", text.message, cpu->role == ROLE_BEST_EFFORT ? ", best effort" : "");
}

static void add_accelerator_setting(struct table *table, const struct plan_accelerator *accelerator)
{
    const struct plan_qos_channel *channels = accelerator->qos.channels;

    if (accelerator->control == CONTROL_QOS)
        table_cell(table, "QoS rate %" PRIu64 " for reads, %" PRIu64 " for writes",
                   channels[READS].rate, channels[WRITES].rate);
    else
        table_cell(table, "gate at %s, which a command bursts through",
                   format_bandwidth(accelerator->gate.rate_bytes_per_s).text);
}

static bool print_masters(const struct plan *plan, FILE *out, struct rtfit_error *error)
{
    struct table table = {.alignment = "llrr"};
    size_t next_cpu = 0;

    table_headings(&table, "master|budget|reads and writes|DRAM");
    for (size_t i = 0; i < plan->masters.count; i++) {
        const struct plan_master *master = &plan->masters.items[i];
        const struct plan_accelerator *accelerator = plan_find_accelerator(plan, master->name);
        bool is_cpu = master->kind == MASTER_CPU || master->kind == MASTER_BEST_EFFORT;

        table_cell(&table, "%s", master->name);
        if (is_cpu && next_cpu < plan->cpus.count)
            add_cpu_setting(&table, plan, &plan->cpus.items[next_cpu++]);
        else if (master->kind == MASTER_ACCELERATOR && accelerator)
            add_accelerator_setting(&table, accelerator);
        else
            table_cell(&table, "%s", master->kind == MASTER_FIXED ? "not regulated" : "");
        table_cell(
            &table, "%s",
            master->bytes_per_s == NOT_RECORDED ? "" : format_bandwidth(master->bytes_per_s).text);
        table_cell(&table, "%s", format_ppm(master->utilization_ppm).text);
    }
    return table_print(&table, out, error);
}

static void print_totals(const struct plan *plan, FILE *out)
{
    uint64_t slack_ppm = excess_u64(plan->saturation_ppm, plan->utilization_ppm);

    fprintf(out, "\nDRAM:    %s, and it saturates at %s", format_ppm(plan->utilization_ppm).text,
            format_ppm(plan->saturation_ppm).text);
    if (slack_ppm >= WHOLE_PPM / 100)
        fprintf(out, "; %s is left as slack", format_ppm(slack_ppm).text);
    fprintf(out, "\nMemory:  %s", format_bytes(plan->memory_bytes).text);
    if (plan->memory_limit_bytes != NOT_RECORDED)
        fprintf(out, ", and there is %s", format_bytes(plan->memory_limit_bytes).text);
    fprintf(out, "\nTraffic: %s%s\n", evidence_name(plan->evidence),
            plan->emulated ? "; times are emulated" : "");
    fprintf(out, "Period:  %s; times are each job's %s", format_duration(plan->period_ns).text,
            plan_basis_names[plan->basis]);
    if (plan->basis == BASIS_BOUND)
        fprintf(out, ", with a margin of %s",
                plan->margin_ppm == NOT_RECORDED ? "the runs' spread"
                                                 : format_ppm(plan->margin_ppm).text);
    fputc('\n', out);
}

static void print_verdict(const struct plan *plan, FILE *out)
{
    struct traffic_source source = {plan->evidence, plan->emulated};

    fprintf(out, "\nThe plan %s.%s\n", plan->holds ? "holds" : "does not hold",
            verdict_caveat(&source));
    for (size_t i = 0; i < plan->violations.count; i++) {
        const struct plan_violation *violation = &plan->violations.items[i];

        print_paragraph("  - ", violation->problem, out);
        for (size_t j = 0; j < violation->cures.count; j++)
            print_paragraph(j == 0 ? "    Cure: " : "    Or:   ", violation->cures.items[j], out);
    }
}

bool plan_print_text(const struct plan *plan, FILE *out, struct rtfit_error *error)
{
    if (!print_tasks(plan, out, error))
        return false;
    fputc('\n', out);
    if (!print_masters(plan, out, error))
        return false;
    print_totals(plan, out);
    fputs("\nAssumed, and not checked:\n", out);
    for (size_t i = 0; i < plan->assumptions.count; i++)
        print_paragraph("  - ", plan->assumptions.items[i], out);
    print_verdict(plan, out);
    return true;
}
