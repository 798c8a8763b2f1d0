#include "plan/plan_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "base/units.h"
#include "plan/fields.h"

#define MAX_QOS_RATE 4095
#define MAX_QOS_BURST 65535
#define MAX_QOS_PEAK 255

static bool read_events(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    const char *text;

    if (!yaml_read_text(value, &text, error))
        return false;
    if (parse_events(text, field, error))
        return true;
    yaml_place(value, error);
    return false;
}

static bool read_budget(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    return read_events(value, field, error) &&
           (*(uint64_t *)field > 0 || FAIL_IN(value, error, "a budget is at least 1ev"));
}

static bool read_role(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    return read_enum(value, cpu_role_names, field, error);
}

static bool read_master_kind(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    return read_enum(value, master_kind_names, field, error);
}

static bool read_constraint_kind(const struct yaml_value *value, void *field,
                                 struct rtfit_error *error)
{
    return read_enum(value, constraint_kind_names, field, error);
}

static bool read_evidence(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    static const char *const names[] = {"measured", "modelled", "proxy", "not recorded", NULL};

    return read_enum(value, names, field, error);
}

static bool resolve(struct plan *plan, const char **path, struct rtfit_error *error)
{
    struct path resolved;

    return !*path || (path_read_in(plan->file, *path, &resolved, error) &&
                      plan_keep(plan, path, error, "%s", resolved.text));
}

static bool read_cpu(const struct yaml_value *value, void *target, struct rtfit_error *error)
{
    static const struct yaml_field fields[] = {
        {"cpu", read_cpu_number, offsetof(struct plan_cpu, cpu), true},
        {"role", read_role, offsetof(struct plan_cpu, role)},
        {"budget", read_budget, offsetof(struct plan_cpu, budget_events), true},
        {"write_budget", read_budget, offsetof(struct plan_cpu, write_budget_events)},
        {"smallest_budget", read_budget, offsetof(struct plan_cpu, smallest_budget_events)},
        {"bandwidth", yaml_read_bandwidth, offsetof(struct plan_cpu, bytes_per_s)},
        {"utilization", yaml_read_percent, offsetof(struct plan_cpu, utilization_ppm)},
        {0},
    };
    struct plan *plan = target;
    struct plan_cpu cpu = {.write_budget_events = NOT_RECORDED,
                           .smallest_budget_events = NOT_RECORDED,
                           .bytes_per_s = NOT_RECORDED,
                           .utilization_ppm = NOT_RECORDED,
                           .line = value->line};

    if (!yaml_read_fields(value, fields, &cpu, error))
        return false;
    if (plan_find_cpu(plan, cpu.cpu))
        return FAIL_IN(value, error, "CPU %" PRIu64 " has a budget already; keep one", cpu.cpu);
    return ARRAY_PUSH(&plan->cpus, cpu, error);
}

static bool read_qos_channel(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    static const struct yaml_field fields[] = {
        {"rate", yaml_read_count, offsetof(struct plan_qos_channel, rate), true},
        {"burst", yaml_read_count, offsetof(struct plan_qos_channel, burst), true},
        {"peak", yaml_read_count, offsetof(struct plan_qos_channel, peak)},
        {0},
    };
    const struct plan_qos_channel *channel = field;

    if (!yaml_read_fields(value, fields, field, error))
        return false;
    if (channel->rate == 0 || channel->burst == 0)
        return FAIL_IN(value, error, "a rate or burst of 0 turns regulation off; give 1 or more");
    if (channel->rate > MAX_QOS_RATE || channel->burst > MAX_QOS_BURST ||
        channel->peak > MAX_QOS_PEAK)
        return FAIL_IN(value, error,
                       "the registers cannot hold that; give a rate up to %d, a burst up to %d "
                       "and a peak up to %d",
                       MAX_QOS_RATE, MAX_QOS_BURST, MAX_QOS_PEAK);
    return true;
}

static bool read_qos(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    static const struct yaml_field fields[] = {
        {"device", yaml_read_text, offsetof(struct plan_qos, device)},
        {"map", yaml_read_text, offsetof(struct plan_qos, map)},
        {"address", yaml_read_address, offsetof(struct plan_qos, address)},
        {"clock", yaml_read_frequency, offsetof(struct plan_qos, clock_hz)},
        {"transfer", read_positive_bytes, offsetof(struct plan_qos, transfer_bytes)},
        {"read", read_qos_channel, offsetof(struct plan_qos, channels[READS]), true},
        {"write", read_qos_channel, offsetof(struct plan_qos, channels[WRITES]), true},
        {0},
    };

    return yaml_read_fields(value, fields, field, error);
}

static bool read_gated_api(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    static const char *const names[] = {"cuda", "opencl", NULL};
    size_t index;

    if (!yaml_read_choice(value, names, &index, error))
        return false;
    *(enum board_control *)field = index == 0 ? CONTROL_CUDA_GATE : CONTROL_OPENCL_GATE;
    return true;
}

static bool read_gate(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    static const struct yaml_field fields[] = {
        {"api", read_gated_api, offsetof(struct plan_accelerator, control), true},
        {"rate", read_positive_bandwidth, offsetof(struct plan_accelerator, gate.rate_bytes_per_s),
         true},
        {"bucket", read_positive_bytes, offsetof(struct plan_accelerator, gate.bucket_bytes), true},
        {0},
    };

    return yaml_read_fields(value, fields, field, error);
}

static bool read_accelerator(const struct yaml_value *value, void *target,
                             struct rtfit_error *error)
{
    static const struct yaml_field fields[] = {
        {"name", yaml_read_text, offsetof(struct plan_accelerator, name), true},
        {"bandwidth", yaml_read_bandwidth, offsetof(struct plan_accelerator, bytes_per_s)},
        {"qos", read_qos, offsetof(struct plan_accelerator, qos)},
        {"gate", read_gate},
        {0},
    };
    struct plan *plan = target;
    struct plan_accelerator accelerator = {
        .control = CONTROL_QOS,
        .qos = {.address = NOT_RECORDED, .clock_hz = NOT_RECORDED, .transfer_bytes = NOT_RECORDED},
        .bytes_per_s = NOT_RECORDED,
        .line = value->line,
    };

    if (!yaml_read_fields(value, fields, &accelerator, error))
        return false;
    if (!yaml_find(value, "gate") == !yaml_find(value, "qos"))
        return FAIL_IN(value, error, "give %s either 'qos' or 'gate'", accelerator.name);
    if (plan_find_accelerator(plan, accelerator.name))
        return FAIL_IN(value, error, "%s has a setting already; keep one", accelerator.name);
    return ARRAY_PUSH(&plan->accelerators, accelerator, error);
}

static bool check_task(const struct yaml_value *value, const struct plan *plan,
                       const struct plan_task *task, struct rtfit_error *error)
{
    if (plan_find_task(plan, task->name) != task)
        return FAIL_IN(value, error, "two tasks are named %s; rename one", task->name);
    for (size_t i = 0; i < task->cpus.count; i++) {
        if (!plan_find_cpu(plan, task->cpus.items[i]))
            return FAIL_IN(value, error, "CPU %" PRIu64 " has no budget; add it to 'cpus'",
                           task->cpus.items[i]);
    }
    if (task->accelerator && !plan_find_accelerator(plan, task->accelerator))
        return FAIL_IN(value, error, "%s has no setting; add it to 'accelerators'",
                       task->accelerator);
    return true;
}

static bool read_task(const struct yaml_value *value, void *target, struct rtfit_error *error)
{
    static const struct yaml_field fields[] = {
        {"name", yaml_read_text, offsetof(struct plan_task, name), true},
        {"cpus", read_cpu_numbers, offsetof(struct plan_task, cpus)},
        {"accelerator", yaml_read_text, offsetof(struct plan_task, accelerator)},
        {"priority", read_positive_count, offsetof(struct plan_task, priority)},
        {"every", read_positive_duration, offsetof(struct plan_task, every_ns), true},
        {"deadline", read_positive_duration, offsetof(struct plan_task, deadline_ns)},
        {"alone", yaml_read_duration, offsetof(struct plan_task, alone_ns)},
        {"response", yaml_read_duration, offsetof(struct plan_task, response_ns)},
        {"most_reads", read_events, offsetof(struct plan_task, most_reads)},
        {"evidence", read_evidence, offsetof(struct plan_task, evidence)},
        {"allocator", yaml_read_text, offsetof(struct plan_task, allocator)},
        {"allocator_file", yaml_read_text, offsetof(struct plan_task, allocator_file)},
        {"context", yaml_read_bytes, offsetof(struct plan_task, context_bytes)},
        {"footprint", yaml_read_bytes, offsetof(struct plan_task, footprint_bytes)},
        {"recordings", read_texts, offsetof(struct plan_task, recordings)},
        {"command", read_texts, offsetof(struct plan_task, command)},
        {0},
    };
    struct plan *plan = target;
    struct plan_task empty = {.priority = 1,
                              .alone_ns = NOT_RECORDED,
                              .response_ns = NOT_RECORDED,
                              .most_reads = NOT_RECORDED,
                              .evidence = plan->evidence,
                              .footprint_bytes = NOT_RECORDED,
                              .context_bytes = NOT_RECORDED,
                              .line = value->line};

    if (!ARRAY_PUSH(&plan->tasks, empty, error))
        return false;
    struct plan_task *task = &plan->tasks.items[plan->tasks.count - 1];

    if (!yaml_read_fields(value, fields, task, error))
        return false;
    if (task->deadline_ns == 0)
        task->deadline_ns = task->every_ns;
    for (size_t i = 0; i < task->recordings.count; i++) {
        if (!resolve(plan, &task->recordings.items[i], error))
            return false;
    }
    return resolve(plan, &task->allocator_file, error) && check_task(value, plan, task, error);
}

static bool read_master(const struct yaml_value *value, void *target, struct rtfit_error *error)
{
    static const struct yaml_field fields[] = {
        {"name", yaml_read_text, offsetof(struct plan_master, name), true},
        {"kind", read_master_kind, offsetof(struct plan_master, kind), true},
        {"bandwidth", yaml_read_bandwidth, offsetof(struct plan_master, bytes_per_s)},
        {"utilization", yaml_read_percent, offsetof(struct plan_master, utilization_ppm)},
        {"memory", yaml_read_bytes, offsetof(struct plan_master, memory_bytes)},
        {0},
    };
    struct plan *plan = target;
    struct plan_master master = {
        .bytes_per_s = NOT_RECORDED, .utilization_ppm = NOT_RECORDED, .memory_bytes = NOT_RECORDED};

    return yaml_read_fields(value, fields, &master, error) &&
           ARRAY_PUSH(&plan->masters, master, error);
}

static bool read_violation(const struct yaml_value *value, void *target, struct rtfit_error *error)
{
    static yaml_reader *const amount_readers[] = {yaml_read_duration, yaml_read_percent,
                                                  yaml_read_bytes, yaml_read_count};
    static const struct yaml_field fields[] = {
        {"constraint", read_constraint_kind, offsetof(struct plan_violation, kind), true},
        {"task", yaml_read_text, offsetof(struct plan_violation, task)},
        {"needed", read_elsewhere},
        {"limit", read_elsewhere},
        {"problem", yaml_read_text, offsetof(struct plan_violation, problem), true},
        {"cures", read_texts, offsetof(struct plan_violation, cures)},
        {0},
    };
    struct plan *plan = target;
    struct plan_violation empty = {.needed = NOT_RECORDED, .limit = NOT_RECORDED};
    const struct yaml_value *needed = yaml_find(value, "needed");
    const struct yaml_value *limit = yaml_find(value, "limit");

    if (!ARRAY_PUSH(&plan->violations, empty, error))
        return false;
    struct plan_violation *violation = &plan->violations.items[plan->violations.count - 1];

    return yaml_read_fields(value, fields, violation, error) &&
           (!needed || amount_readers[violation->kind](needed, &violation->needed, error)) &&
           (!limit || amount_readers[violation->kind](limit, &violation->limit, error));
}

static bool read_cpus(const struct yaml_value *value, void *plan, struct rtfit_error *error)
{
    return read_each(value, read_cpu, plan, error);
}

static bool read_accelerators(const struct yaml_value *value, void *plan, struct rtfit_error *error)
{
    return read_each(value, read_accelerator, plan, error);
}

static bool read_tasks(const struct yaml_value *value, void *plan, struct rtfit_error *error)
{
    return read_each(value, read_task, plan, error);
}

static bool read_masters(const struct yaml_value *value, void *plan, struct rtfit_error *error)
{
    return read_each(value, read_master, plan, error);
}

static bool read_violations(const struct yaml_value *value, void *plan, struct rtfit_error *error)
{
    return read_each(value, read_violation, plan, error);
}

static bool read_best_effort(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    static const struct yaml_field fields[] = {
        {"command", read_texts, offsetof(struct plan_best_effort, command)},
        {"event", yaml_read_text, offsetof(struct plan_best_effort, event)},
        {0},
    };

    return yaml_read_fields(value, fields, field, error);
}

/* A plan that is not valid YAML is still a plan, so that its fault is named with its line. */
static bool has_event_size(const char *path)
{
    struct file_contents contents;
    struct rtfit_error ignored;
    bool has = text_read(path, YAML_MAX_BYTES, &contents, &ignored) &&
               strcasestr(contents.bytes, "\nevent_size:");

    free(contents.bytes);
    return has;
}

bool plan_recognise(const char *path)
{
    struct rtfit_error ignored;
    struct yaml_value root;
    struct stat status;

    /* Looking into a pipe would use it up. */
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    if (!yaml_load_file(path, &root, &ignored))
        return has_event_size(path);
    bool is_plan = yaml_find(&root, "format") && yaml_find(&root, "event_size");

    yaml_release(&root);
    return is_plan;
}

static bool check_is_whole_plan(const struct yaml_value *root, struct rtfit_error *error)
{
    const struct yaml_value *format = yaml_find(root, "format");
    uint64_t version;

    if (yaml_find(root, "tasks") && !yaml_find(root, "cpus") && !yaml_find(root, "holds"))
        return FAIL(error, "%s is a system file; make its plan with 'rtfit plan %s -o PLAN'",
                    root->file, root->file);
    if (!format)
        return FAIL(error, "%s is not a plan; make one with 'rtfit plan SYSTEM.yaml -o PLAN'",
                    root->file);
    if (!read_positive_count(format, &version, error))
        return false;
    if (version > PLAN_FORMAT_VERSION)
        return FAIL_IN(format, error, "this rtfit reads plans up to format %d; use a newer one",
                       PLAN_FORMAT_VERSION);
    return yaml_find(root, "holds") ||
           FAIL(error, "%s is cut short, or is not a plan: its last key, 'holds', is missing",
                root->file);
}

bool plan_load(const char *path, struct plan *plan, struct rtfit_error *error)
{
    static const struct yaml_field fields[] = {
        {"format", read_elsewhere},
        {"system", yaml_read_text, offsetof(struct plan, system)},
        {"directory", yaml_read_text, offsetof(struct plan, directory)},
        {"board", yaml_read_text, offsetof(struct plan, board)},
        {"board_cpus", read_positive_count, offsetof(struct plan, board_cpu_count)},
        {"enforcer", read_enforcer, offsetof(struct plan, enforcer)},
        {"machine", read_settings, offsetof(struct plan, machine)},
        {"period", read_positive_duration, offsetof(struct plan, period_ns), true},
        {"event_size", read_positive_bytes, offsetof(struct plan, event_bytes), true},
        {"read_event", yaml_read_text, offsetof(struct plan, read_event)},
        {"write_event", yaml_read_text, offsetof(struct plan, write_event)},
        {"evidence", read_evidence, offsetof(struct plan, evidence)},
        {"emulated", yaml_read_flag, offsetof(struct plan, emulated)},
        {"basis", read_basis, offsetof(struct plan, basis)},
        {"margin", yaml_read_percent, offsetof(struct plan, margin_ppm)},
        {"contention_latency", yaml_read_duration, offsetof(struct plan, contention_latency_ns)},
        {"regulator_time", yaml_read_duration, offsetof(struct plan, overhead.time_ns)},
        {"regulator_events", read_events, offsetof(struct plan, overhead.events)},
        {"cpus", read_cpus},
        {"accelerators", read_accelerators},
        {"tasks", read_tasks},
        {"best_effort", read_best_effort, offsetof(struct plan, best_effort)},
        {"masters", read_masters},
        {"dram_utilization", yaml_read_percent, offsetof(struct plan, utilization_ppm)},
        {"saturation", yaml_read_percent, offsetof(struct plan, saturation_ppm)},
        {"memory", yaml_read_bytes, offsetof(struct plan, memory_bytes)},
        {"memory_limit", yaml_read_bytes, offsetof(struct plan, memory_limit_bytes)},
        {"violations", read_violations},
        {"assumptions", read_texts, offsetof(struct plan, assumptions)},
        {"holds", yaml_read_flag, offsetof(struct plan, holds), true},
        {0},
    };

    *plan = plan_empty();
    plan->directory = ".";
    if (!plan_keep(plan, &plan->file, error, "%s", path) ||
        !yaml_load_file(plan->file, &plan->tree, error) ||
        !check_is_whole_plan(&plan->tree, error) ||
        !yaml_read_fields(&plan->tree, fields, plan, error))
        return false;
    if (plan->holds && plan->violations.count > 0)
        return FAIL_IN(yaml_find(&plan->tree, "holds"), error,
                       "the plan lists violations, so it cannot hold; make it again");
    return resolve(plan, &plan->system, error) && resolve(plan, &plan->directory, error);
}
