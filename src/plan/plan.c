#include "plan/plan.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

const char *const cpu_role_names[] = {"tasks", "best_effort", NULL};
const char *const master_kind_names[] = {"base",        "cpu",   "best_effort",
                                         "accelerator", "fixed", NULL};
const char *const constraint_kind_names[] = {"deadline", "dram", "memory", "evidence", NULL};
const char *const plan_basis_names[] = {"bound", "envelope", NULL};

struct plan plan_empty(void)
{
    return (struct plan){
        .board_cpu_count = NOT_RECORDED,
        .evidence = EVIDENCE_NONE,
        .margin_ppm = NOT_RECORDED,
        .utilization_ppm = NOT_RECORDED,
        .saturation_ppm = NOT_RECORDED,
        .memory_bytes = NOT_RECORDED,
        .memory_limit_bytes = NOT_RECORDED,
    };
}

void plan_release(struct plan *plan)
{
    for (size_t i = 0; i < plan->tasks.count; i++) {
        free(plan->tasks.items[i].cpus.items);
        free(plan->tasks.items[i].recordings.items);
        free(plan->tasks.items[i].command.items);
    }
    for (size_t i = 0; i < plan->violations.count; i++)
        free(plan->violations.items[i].cures.items);
    free(plan->enforcer.settings.items);
    free(plan->machine.items);
    free(plan->best_effort.command.items);
    free(plan->cpus.items);
    free(plan->accelerators.items);
    free(plan->tasks.items);
    free(plan->masters.items);
    free(plan->violations.items);
    free(plan->assumptions.items);
    yaml_release(&plan->tree);
    word_list_release(&plan->kept);
    *plan = plan_empty();
}

bool plan_keep(struct plan *plan, const char **text, struct rtfit_error *error, const char *format,
               ...)
{
    va_list arguments;
    char *made;

    va_start(arguments, format);
    int length = vasprintf(&made, format, arguments);

    va_end(arguments);
    if (length < 0)
        return FAIL_NO_MEMORY(error);
    bool ok = word_list_add(&plan->kept, error, "%s", made);

    free(made);
    if (ok)
        *text = plan->kept.items[plan->kept.count - 1];
    return ok;
}

const struct plan_cpu *plan_find_cpu(const struct plan *plan, uint64_t cpu)
{
    for (size_t i = 0; i < plan->cpus.count; i++) {
        if (plan->cpus.items[i].cpu == cpu)
            return &plan->cpus.items[i];
    }
    return NULL;
}

const struct plan_accelerator *plan_find_accelerator(const struct plan *plan, const char *name)
{
    for (size_t i = 0; i < plan->accelerators.count; i++) {
        if (strcmp(plan->accelerators.items[i].name, name) == 0)
            return &plan->accelerators.items[i];
    }
    return NULL;
}

const struct plan_task *plan_find_task(const struct plan *plan, const char *name)
{
    for (size_t i = 0; i < plan->tasks.count; i++) {
        if (strcmp(plan->tasks.items[i].name, name) == 0)
            return &plan->tasks.items[i];
    }
    return NULL;
}
