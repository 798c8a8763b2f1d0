#include "plan/system.h"

#include <stdlib.h>

const struct yaml_value *place_of(const struct yaml_value *map, const char *key)
{
    const struct yaml_value *value = yaml_find(map, key);

    return value ? value : map;
}

bool system_keep(struct system *system, const char *text, const char **kept,
                 struct rtfit_error *error)
{
    if (!word_list_add(&system->kept, error, "%s", text))
        return false;
    *kept = system->kept.items[system->kept.count - 1];
    return true;
}

void system_release(struct system *system)
{
    for (size_t i = 0; i < system->tasks.count; i++) {
        struct system_task *task = &system->tasks.items[i];

        free(task->recordings.items);
        free(task->command.items);
        free(task->cpus.items);
        workload_release(&task->evidence.workload);
        caveats_release(&task->evidence.memory_caveats);
    }
    free(system->tasks.items);
    free(system->fixed.items);
    free(system->budgets.items);
    free(system->best_effort.cpus.items);
    free(system->best_effort.work.command.items);
    free(system->enforcer.settings.items);
    free(system->machine.items);
    word_list_release(&system->doubts);
    word_list_release(&system->kept);
    yaml_release(&system->tree);
    *system = (struct system){0};
}
