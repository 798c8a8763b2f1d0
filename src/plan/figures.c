#include "plan/figures.h"

#include "base/path.h"
#include "plan/budgets.h"
#include "plan/dram.h"
#include "plan/evidence.h"

/* An empty text becomes NULL. */
static bool copy_text(struct plan *plan, const char **to, const char *from,
                      struct rtfit_error *error)
{
    *to = NULL;
    return !from || !*from || plan_keep(plan, to, error, "%s", from);
}

/* With `file`, they are paths that are relative to it. */
static bool copy_texts(struct plan *plan, struct texts *to, const struct texts *from,
                       const char *file, struct rtfit_error *error)
{
    for (size_t i = 0; i < from->count; i++) {
        const char *text = from->items[i];
        struct path path;

        if ((file && !path_read_in(file, text, &path, error)) ||
            !plan_keep(plan, &text, error, "%s", file ? path.text : text) ||
            !texts_add(to, text, error))
            return false;
    }
    return true;
}

static bool copy_settings(struct plan *plan, struct plan_settings *to,
                          const struct plan_settings *from, struct rtfit_error *error)
{
    for (size_t i = 0; i < from->count; i++) {
        struct plan_setting setting = from->items[i];

        if (setting.value && (!plan_keep(plan, &setting.key, error, "%s", setting.key) ||
                              !copy_text(plan, &setting.value, setting.value, error) ||
                              !ARRAY_PUSH(to, setting, error)))
            return false;
    }
    return true;
}

static bool add_origin(struct plan *plan, const struct system *system, struct rtfit_error *error)
{
    const struct board *board = &system->board;
    const struct plan_best_effort *work = &system->best_effort.work;
    struct path folder;

    plan->board_cpu_count = board->cpu_count > 0 ? board->cpu_count : NOT_RECORDED;
    return copy_text(plan, &plan->system, system->file, error) &&
           path_read_in(system->file, ".", &folder, error) &&
           copy_text(plan, &plan->directory, folder.text, error) &&
           copy_text(plan, &plan->board, board->name, error) &&
           copy_text(plan, &plan->enforcer.name,
                     system->enforcer.name ? system->enforcer.name : board->enforcer, error) &&
           copy_settings(plan, &plan->enforcer.settings, &system->enforcer.settings, error) &&
           copy_settings(plan, &plan->machine, &system->machine, error) &&
           copy_texts(plan, &plan->best_effort.command, &work->command, NULL, error) &&
           copy_text(plan, &plan->best_effort.event, work->event, error);
}

static bool add_terms(struct plan *plan, const struct resources *resources,
                      struct rtfit_error *error)
{
    const struct system *system = resources->system;
    const struct system_task *first = first_cpu_task(system);

    plan->period_ns = system->period_ns;
    plan->event_bytes = resources->event_bytes;
    plan->basis = system->basis;
    plan->margin_ppm = system->margin_ppm;
    plan->contention_latency_ns = system->board.contention_latency_ns;
    plan->overhead = resources->overhead;
    plan->evidence = EVIDENCE_MEASURED;
    for (size_t i = 0; i < system->tasks.count; i++) {
        const struct system_task *task = &system->tasks.items[i];

        if (evidence_of_task(task) > plan->evidence)
            plan->evidence = evidence_of_task(task);
        plan->emulated = plan->emulated || task->evidence.workload.source.emulated;
    }
    return !first ||
           (copy_text(plan, &plan->read_event, first->evidence.workload.source.read_event, error) &&
            copy_text(plan, &plan->write_event, first->evidence.workload.source.write_event,
                      error));
}

static bool add_master(struct plan *plan, const char *name, enum master_kind kind,
                       struct dram_load load, uint64_t memory_bytes, struct rtfit_error *error)
{
    struct plan_master master = {NULL, kind, load.bytes_per_s, load.utilization_ppm, memory_bytes};

    return copy_text(plan, &master.name, name, error) && ARRAY_PUSH(&plan->masters, master, error);
}

static bool add_cpu(struct plan *plan, const struct resources *resources,
                    const struct resource *resource, struct rtfit_error *error)
{
    struct dram_load load = dram_load_at(resources, resource, resource->level);
    uint64_t write_events = write_budget_at(resources, resource, resource->level);
    bool has_tasks = resource->tasks.count > 0;
    struct plan_cpu cpu = {
        .cpu = resource->cpu,
        .role = has_tasks ? ROLE_TASKS : ROLE_BEST_EFFORT,
        .budget_events = resource->level,
        .write_budget_events = write_events == UNLIMITED_EVENTS ? NOT_RECORDED : write_events,
        .smallest_budget_events = resource->smallest,
        .bytes_per_s = load.bytes_per_s,
        .utilization_ppm = load.utilization_ppm,
    };

    return ARRAY_PUSH(&plan->cpus, cpu, error) &&
           add_master(plan, resource_name(resource).text,
                      has_tasks ? MASTER_CPU : MASTER_BEST_EFFORT, load, NOT_RECORDED, error);
}

static bool add_accelerator(struct plan *plan, const struct resources *resources,
                            const struct resource *resource, struct rtfit_error *error)
{
    const struct board_accelerator *device = resource->accelerator;
    struct accelerator_limit limit;

    if (!limit_at(resources, resource, resource->level, &limit, error))
        return false;
    struct plan_accelerator accelerator = {
        .control = device->control,
        .qos = {.address = NOT_RECORDED,
                .clock_hz = device->qos.clock_hz,
                .transfer_bytes = device->qos.transfer_bytes},
        .gate = {limit.gate.bytes_per_s, limit.gate.burst_bytes},
        .bytes_per_s = accelerator_limit_bandwidth(&limit),
    };

    for (enum channel channel = READS; channel < CHANNELS; channel++)
        accelerator.qos.channels[channel] = (struct plan_qos_channel){
            limit.qos[channel].rate, limit.qos[channel].burst, limit.qos[channel].peak};
    return copy_text(plan, &accelerator.name, device->name, error) &&
           copy_text(plan, &accelerator.qos.device, device->qos.device, error) &&
           copy_text(plan, &accelerator.qos.map, resources->system->board.chip, error) &&
           ARRAY_PUSH(&plan->accelerators, accelerator, error) &&
           add_master(plan, device->name, MASTER_ACCELERATOR,
                      dram_load_at(resources, resource, resource->level), NOT_RECORDED, error);
}

static bool add_masters(struct plan *plan, const struct resources *resources,
                        struct rtfit_error *error)
{
    const struct system *system = resources->system;
    struct dram_load base = {NOT_RECORDED, dram_base_ppm(resources)};
    struct dram_load fit_error = {NOT_RECORDED, dram_fit_error_ppm(&system->board)};
    bool ok = true;

    for (size_t i = 0; ok && i < resources->list.count; i++) {
        const struct resource *resource = &resources->list.items[i];

        ok = (resource->accelerator ? add_accelerator : add_cpu)(plan, resources, resource, error);
    }
    for (size_t i = 0; ok && i < system->fixed.count; i++) {
        const struct fixed_master *master = &system->fixed.items[i];

        ok = add_master(plan, master->name, MASTER_FIXED, dram_load_of_fixed(system, master),
                        master->memory_bytes, error);
    }
    plan->utilization_ppm = dram_utilization_ppm(resources);
    plan->saturation_ppm = system->board.saturation_ppm;
    return ok &&
           (base.utilization_ppm == 0 ||
            add_master(plan, "base", MASTER_BASE, base, NOT_RECORDED, error)) &&
           (fit_error.utilization_ppm == 0 ||
            add_master(plan, "fit error", MASTER_BASE, fit_error, NOT_RECORDED, error));
}

static bool add_task(struct plan *plan, const struct resources *resources,
                     const struct system_task *from, struct rtfit_error *error)
{
    struct plan_task figures = {
        .priority = from->priority,
        .every_ns = from->every_ns,
        .deadline_ns = from->deadline_ns,
        .most_reads = from->cpus.count > 0 ? demand_of(resources, from)->most.reads : NOT_RECORDED,
        .evidence = evidence_of_task(from),
        .footprint_bytes = from->evidence.footprint_bytes,
        .context_bytes = from->context_bytes,
    };

    if (!ARRAY_PUSH(&plan->tasks, figures, error))
        return false;
    struct plan_task *task = &plan->tasks.items[plan->tasks.count - 1];

    for (size_t i = 0; i < from->cpus.count; i++) {
        if (!ARRAY_PUSH(&task->cpus, from->cpus.items[i], error))
            return false;
    }
    return copy_text(plan, &task->name, from->name, error) &&
           copy_text(plan, &task->accelerator, from->accelerator ? from->accelerator->name : NULL,
                     error) &&
           copy_text(plan, &task->allocator, from->evidence.allocator, error) &&
           copy_text(plan, &task->allocator_file, from->evidence.allocator_file, error) &&
           copy_texts(plan, &task->recordings, &from->recordings, resources->system->file, error) &&
           copy_texts(plan, &task->command, &from->command, NULL, error);
}

static bool add_responses(struct plan *plan, struct resources *resources, struct group *group,
                          struct rtfit_error *error)
{
    if (!group_set_costs(resources, group, error))
        return false;
    schedule_respond(&group->schedule);
    for (size_t i = 0; i < group->schedule.tasks.count; i++) {
        const struct scheduled_task *scheduled = &group->schedule.tasks.items[i];
        struct plan_task *task =
            &plan->tasks.items[scheduled->task - resources->system->tasks.items];

        task->alone_ns = scheduled->cost.alone_ns;
        task->response_ns = scheduled->response_ns;
    }
    return true;
}

uint64_t counted_memory_bytes(const struct system *system)
{
    uint64_t sum = system->best_effort.memory_bytes;

    for (size_t i = 0; i < system->tasks.count; i++)
        sum = min_u64(sum + min_u64(system->tasks.items[i].evidence.counted_bytes, INT64_MAX),
                      INT64_MAX);
    for (size_t i = 0; i < system->fixed.count; i++)
        sum = min_u64(sum + system->fixed.items[i].memory_bytes, INT64_MAX);
    return sum;
}

bool plan_add_figures(struct plan *plan, struct resources *resources, struct rtfit_error *error)
{
    const struct system *system = resources->system;
    bool ok = add_origin(plan, system, error) && add_terms(plan, resources, error) &&
              add_masters(plan, resources, error);

    plan->memory_limit_bytes = system->memory_bytes;
    plan->memory_bytes = counted_memory_bytes(system);
    for (size_t i = 0; ok && i < system->tasks.count; i++) {
        ok = add_task(plan, resources, &system->tasks.items[i], error);
        if (system->tasks.items[i].evidence.footprint_bytes == NOT_RECORDED)
            plan->memory_bytes = NOT_RECORDED;
    }
    for (size_t i = 0; ok && i < resources->groups.count; i++)
        ok = add_responses(plan, resources, &resources->groups.items[i], error);
    return ok;
}
