/* A plan: DRAM by master against saturation, memory by task, and the budgets. */
#include "report/page/parts.h"

/* Past this, the rest of a stack is one part. */
#define MAX_PARTS 8

struct stack {
    struct bar_part parts[MAX_PARTS];
    size_t count;
};

static struct bar_part add_part(struct stack *stack, const char *name, uint64_t amount)
{
    struct bar_part *last = &stack->parts[MAX_PARTS - 1];

    if (stack->count < MAX_PARTS) {
        stack->parts[stack->count] = (struct bar_part){style_of_index(stack->count), name, amount};
        return stack->parts[stack->count++];
    }
    last->name = "all others";
    last->amount = last->amount == NOT_RECORDED || amount == NOT_RECORDED ? NOT_RECORDED
                                                                          : last->amount + amount;
    return (struct bar_part){last->style, name, amount};
}

static void print_dram(const struct plan *plan, FILE *out)
{
    static const char *const kinds[] = {[MASTER_BASE] = "",
                                        [MASTER_CPU] = "tasks",
                                        [MASTER_BEST_EFFORT] = "best effort",
                                        [MASTER_ACCELERATOR] = "accelerator",
                                        [MASTER_FIXED] = "not regulated"};
    uint64_t whole_ppm = max_recorded(WHOLE_PPM, plan->utilization_ppm);
    struct stack stack = {0};

    figure_begin(out, "dram", "DRAM utilisation by master", true);
    for (size_t i = 0; i < plan->masters.count; i++) {
        const struct plan_master *master = &plan->masters.items[i];
        struct bar_part part = add_part(&stack, master->name, master->utilization_ppm);

        markup(out, "<div class=\"row\"><div><span>%s <i>%s</i></span><span>", master->name,
               kinds[master->kind]);
        if (master->kind != MASTER_BASE)
            markup(out, "%s, ", format_bandwidth(master->bytes_per_s).text);
        markup(out, "<b>%s</b></span></div>", format_measure(MEASURE_PPM, part.amount).text);
        print_bar(out, &part, 1, whole_ppm, NOT_RECORDED);
        markup(out, "</div>\n");
    }
    markup(out,
           "<div class=\"row sum\"><div><span>All masters</span><span><b>%s</b>, against "
           "saturation at <b>%s</b></span></div>",
           format_measure(MEASURE_PPM, plan->utilization_ppm).text,
           format_measure(MEASURE_PPM, plan->saturation_ppm).text);
    print_bar(out, stack.parts, stack.count, whole_ppm, plan->saturation_ppm);
    markup(out, "</div>\n");
    figure_end(out,
               "Each master's share of the DRAM's time when it uses all of its budget, by the "
               "board's model. A whole bar is %s, and the upright line is saturation.",
               format_measure(MEASURE_PPM, whole_ppm).text);
}

static void print_memory(const struct plan *plan, FILE *out)
{
    struct stack stack = {0};

    for (size_t i = 0; i < plan->tasks.count; i++)
        add_part(&stack, plan->tasks.items[i].name, plan->tasks.items[i].footprint_bytes);
    for (size_t i = 0; i < plan->masters.count; i++) {
        if (max_recorded(plan->masters.items[i].memory_bytes, 0) > 0)
            add_part(&stack, plan->masters.items[i].name, plan->masters.items[i].memory_bytes);
    }
    figure_begin(out, "system-memory", "Memory by task", true);
    print_stack(out, stack.parts, stack.count, MEASURE_BYTES, plan->memory_limit_bytes, "limit");
    figure_end(out, "The sum of the peaks is %s.", format_bytes(plan->memory_bytes).text);
}

static void print_task(const struct plan *plan, const struct plan_task *task, FILE *out)
{
    const struct plan_accelerator *accelerator =
        task->accelerator ? plan_find_accelerator(plan, task->accelerator) : NULL;

    markup(out, "<tr><th>%s</th><td>", task->name);
    for (size_t i = 0; i < task->cpus.count; i++) {
        const struct plan_cpu *cpu = plan_find_cpu(plan, task->cpus.items[i]);
        uint64_t events = cpu ? cpu->budget_events : NOT_RECORDED;

        markup(out, "<div>CPU %s at %s</div>", format_count(task->cpus.items[i]).text,
               format_bandwidth(bandwidth_of(events, plan->event_bytes, plan->period_ns)).text);
    }
    if (accelerator)
        markup(out, "<div>%s at %s</div>", accelerator->name,
               format_bandwidth(accelerator->bytes_per_s).text);
    markup(out, "</td><td>%s</td><td>%s</td><td>%s</td><td>%s</td><td>%s</td></tr>\n",
           format_count(task->priority).text, format_duration(task->every_ns).text,
           format_duration(task->alone_ns).text, format_duration(task->response_ns).text,
           format_duration(task->deadline_ns).text);
}

static void print_tasks(const struct plan *plan, FILE *out)
{
    figure_begin(out, "tasks", "Tasks and their budgets", true);
    markup(out, "<div class=\"scroll\"><table><thead><tr><th>Task</th><th>Runs on</th>"
                "<th>Priority</th><th>Every</th><th>Alone</th><th>Response</th><th>Deadline</th>"
                "</tr></thead><tbody>\n");
    for (size_t i = 0; i < plan->tasks.count; i++)
        print_task(plan, &plan->tasks.items[i], out);
    markup(out, "</tbody></table></div>");
    figure_end(out,
               "Budgets are renewed every %s. Alone is one job under them, by its %s; the response "
               "adds the tasks that it waits for.",
               format_duration(plan->period_ns).text, plan_basis_names[plan->basis]);
}

void print_system_figures(const struct dossier *dossier, FILE *out)
{
    const struct plan *plan = dossier->plan;

    print_dram(plan, out);
    print_tasks(plan, out);
    print_memory(plan, out);
}
