#include "report/plan.h"

static json_t *json_fraction(uint64_t ppm)
{
    return ppm == NOT_RECORDED ? json_null() : json_real((double)ppm / (double)WHOLE_PPM);
}

static json_t *json_texts(const struct texts *texts)
{
    json_t *array = json_array();

    for (size_t i = 0; i < texts->count; i++)
        array = json_with(array, json_text(texts->items[i]));
    return array;
}

static json_t *json_cpus(const struct plan *plan)
{
    json_t *array = json_array();

    for (size_t i = 0; i < plan->cpus.count; i++) {
        const struct plan_cpu *cpu = &plan->cpus.items[i];
        uint64_t bytes_per_s = bandwidth_of(cpu->budget_events, plan->event_bytes, plan->period_ns);

        array = json_with(
            array,
            json_pack("{s:o s:s s:o s:o s:o s:o}", "cpu", json_quantity(cpu->cpu), "role",
                      cpu_role_names[cpu->role], "budget_events", json_quantity(cpu->budget_events),
                      "budget_bytes_per_s", json_quantity(bytes_per_s), "write_budget_events",
                      json_quantity(cpu->write_budget_events), "smallest_budget_events",
                      json_quantity(cpu->smallest_budget_events)));
    }
    return array;
}

static json_t *json_qos_channel(const struct plan_qos_channel *channel)
{
    return json_pack("{s:o s:o s:o}", "rate", json_quantity(channel->rate), "burst",
                     json_quantity(channel->burst), "peak", json_quantity(channel->peak));
}

static json_t *json_accelerator(const struct plan_accelerator *accelerator)
{
    bool has_qos = accelerator->control == CONTROL_QOS;
    json_t *qos = has_qos ? json_pack("{s:o s:o}", "read",
                                      json_qos_channel(&accelerator->qos.channels[READS]), "write",
                                      json_qos_channel(&accelerator->qos.channels[WRITES]))
                          : json_null();
    json_t *gate = has_qos
                       ? json_null()
                       : json_pack("{s:o s:o}", "rate_bytes_per_s",
                                   json_quantity(accelerator->gate.rate_bytes_per_s),
                                   "bucket_bytes", json_quantity(accelerator->gate.bucket_bytes));

    return json_pack("{s:o s:o s:o s:o}", "name", json_text(accelerator->name),
                     "budget_bytes_per_s", json_quantity(accelerator->bytes_per_s), "qos", qos,
                     "gate", gate);
}

static json_t *json_task(const struct plan_task *task)
{
    json_t *cpus = json_array();

    for (size_t i = 0; i < task->cpus.count; i++)
        cpus = json_with(cpus, json_quantity(task->cpus.items[i]));
    return json_pack("{s:o s:o s:o s:o s:o s:o s:o s:o s:s s:o s:o}", "name", json_text(task->name),
                     "response_ns", json_quantity(task->response_ns), "deadline_ns",
                     json_quantity(task->deadline_ns), "every_ns", json_quantity(task->every_ns),
                     "alone_ns", json_quantity(task->alone_ns), "priority",
                     json_quantity(task->priority), "cpus", cpus, "accelerator",
                     json_text(task->accelerator), "evidence", evidence_name(task->evidence),
                     "footprint_bytes", json_quantity(task->footprint_bytes), "allocator",
                     json_text(task->allocator));
}

static json_t *json_master(const struct plan_master *master)
{
    return json_pack("{s:o s:s s:o s:o}", "name", json_text(master->name), "kind",
                     master_kind_names[master->kind], "bytes_per_s",
                     json_quantity(master->bytes_per_s), "utilization",
                     json_fraction(master->utilization_ppm));
}

static json_t *json_violation(const struct plan_violation *violation)
{
    static const char *const keys[][2] = {
        [CONSTRAINT_DEADLINE] = {"needed_ns", "limit_ns"},
        [CONSTRAINT_DRAM] = {"needed_utilization", "limit_utilization"},
        [CONSTRAINT_MEMORY] = {"needed_bytes", "limit_bytes"},
    };
    json_t *(*amount)(uint64_t) =
        violation->kind == CONSTRAINT_DRAM ? json_fraction : json_quantity;
    json_t *object =
        json_pack("{s:s s:o s:o s:o}", "constraint", constraint_kind_names[violation->kind], "task",
                  json_text(violation->task), "problem", json_text(violation->problem), "cures",
                  json_texts(&violation->cures));

    if (violation->kind == CONSTRAINT_EVIDENCE ||
        (json_object_set_new(object, keys[violation->kind][0], amount(violation->needed)) == 0 &&
         json_object_set_new(object, keys[violation->kind][1], amount(violation->limit)) == 0))
        return object;
    json_decref(object);
    return NULL;
}

json_t *plan_json(const struct plan *plan)
{
    json_t *accelerators = json_array();
    json_t *tasks = json_array();
    json_t *masters = json_array();
    json_t *violations = json_array();

    for (size_t i = 0; i < plan->accelerators.count; i++)
        accelerators = json_with(accelerators, json_accelerator(&plan->accelerators.items[i]));
    for (size_t i = 0; i < plan->tasks.count; i++)
        tasks = json_with(tasks, json_task(&plan->tasks.items[i]));
    for (size_t i = 0; i < plan->masters.count; i++)
        masters = json_with(masters, json_master(&plan->masters.items[i]));
    for (size_t i = 0; i < plan->violations.count; i++)
        violations = json_with(violations, json_violation(&plan->violations.items[i]));
    return json_pack(
        "{s:b s:s s:b s:s s:o s:o s:o s:o s:o s:o s:o s:o s:o s:o s:o s:o}", "holds", plan->holds,
        "evidence", evidence_name(plan->evidence), "emulated", plan->emulated, "basis",
        plan_basis_names[plan->basis], "period_ns", json_quantity(plan->period_ns), "event_bytes",
        json_quantity(plan->event_bytes), "dram_utilization", json_fraction(plan->utilization_ppm),
        "saturation", json_fraction(plan->saturation_ppm), "memory_bytes",
        json_quantity(plan->memory_bytes), "memory_limit_bytes",
        json_quantity(plan->memory_limit_bytes), "cpus", json_cpus(plan), "accelerators",
        accelerators, "tasks", tasks, "masters", masters, "violations", violations, "assumptions",
        json_texts(&plan->assumptions));
}
