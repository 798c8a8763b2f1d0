#include "plan/schedule.h"

#include <stdlib.h>

#include "plan/fields.h"

bool tasks_share_a_cpu(const struct system_task *a, const struct system_task *b)
{
    for (size_t i = 0; i < a->cpus.count; i++) {
        if (cpu_numbers_contain(&b->cpus, a->cpus.items[i]))
            return true;
    }
    return false;
}

bool schedule_add(struct schedule *schedule, const struct system_task *task,
                  struct rtfit_error *error)
{
    struct scheduled_task scheduled = {task, task->every_ns, task->deadline_ns};
    size_t index = schedule->tasks.count;

    if (!ARRAY_PUSH(&schedule->tasks, scheduled, error))
        return false;
    struct scheduled_task *added = &schedule->tasks.items[index];

    for (size_t i = 0; i < index; i++) {
        struct scheduled_task *other = &schedule->tasks.items[i];

        if (tasks_share_a_cpu(task, other->task) &&
            (!ARRAY_PUSH(&added->cpu_sharers, i, error) ||
             !ARRAY_PUSH(&other->cpu_sharers, index, error)))
            return false;
        if (task->accelerator && task->accelerator == other->task->accelerator &&
            (!ARRAY_PUSH(&added->accelerator_sharers, i, error) ||
             !ARRAY_PUSH(&other->accelerator_sharers, index, error)))
            return false;
    }
    return true;
}

enum link {
    UNLINKED,
    SPENDER,
    CHAINED,
};

/*
 * Marks the chain from one task on. False where it has no first job that is sure to advance: two
 * of one priority can each hold a CPU that the other needs.
 */
static bool follow_chain(const struct schedule *schedule, size_t index, enum link *links)
{
    const struct scheduled_task *own = &schedule->tasks.items[index];

    links[index] = CHAINED;
    for (size_t i = 0; i < own->cpu_sharers.count; i++) {
        size_t next = own->cpu_sharers.items[i];
        const struct scheduled_task *other = &schedule->tasks.items[next];

        if (own->task->priority == other->task->priority && own->task->cpus.count > 1)
            return false;
        if (links[next] == CHAINED)
            continue;
        if (is_ahead(other, own) && !follow_chain(schedule, next, links))
            return false;
        if (!is_ahead(other, own) && !is_solid(own))
            links[next] = SPENDER;
    }
    return true;
}

static bool link_task(struct schedule *schedule, size_t index, enum link *links,
                      struct rtfit_error *error)
{
    struct scheduled_task *own = &schedule->tasks.items[index];
    bool all_solid = true;

    for (size_t i = 0; i < own->cpu_sharers.count; i++) {
        const struct scheduled_task *other = &schedule->tasks.items[own->cpu_sharers.items[i]];

        all_solid = all_solid && (!is_ahead(other, own) || is_solid(other));
    }
    for (size_t i = 0; i < schedule->tasks.count; i++)
        links[i] = UNLINKED;
    if (all_solid || !follow_chain(schedule, index, links))
        return true;
    for (size_t i = 0; i < schedule->tasks.count; i++) {
        struct indexes *list = links[i] == CHAINED ? &own->chain : &own->spenders;

        if (i != index && links[i] != UNLINKED && !ARRAY_PUSH(list, i, error))
            return false;
    }
    return true;
}

bool schedule_link(struct schedule *schedule, struct rtfit_error *error)
{
    enum link links[MAX_SYSTEM_TASKS];

    for (size_t i = 0; i < schedule->tasks.count; i++) {
        if (!link_task(schedule, i, links, error))
            return false;
    }
    return true;
}

void schedule_release(struct schedule *schedule)
{
    for (size_t i = 0; i < schedule->tasks.count; i++) {
        free(schedule->tasks.items[i].cpu_sharers.items);
        free(schedule->tasks.items[i].accelerator_sharers.items);
        free(schedule->tasks.items[i].chain.items);
        free(schedule->tasks.items[i].spenders.items);
    }
    free(schedule->tasks.items);
    *schedule = (struct schedule){0};
}
