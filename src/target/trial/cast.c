#include "target/trial/cast.h"

#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "base/shell_words.h"

const char *member_name(const struct member *member)
{
    return member->task ? member->task->name : "the best-effort command";
}

/* "rtfit" is this one, whether or not it is on PATH. */
static bool take_words(const struct texts *words, struct word_list *command,
                       struct rtfit_error *error)
{
    char self[PATH_MAX];
    bool ok = true;

    for (size_t i = 0; ok && i < words->count; i++) {
        bool is_self =
            i == 0 && strcmp(words->items[0], "rtfit") == 0 && realpath("/proc/self/exe", self);

        ok = word_list_add(command, error, "%s", is_self ? self : words->items[i]);
    }
    return ok;
}

static bool find_jobs(struct member *member, struct rtfit_error *error)
{
    bool ok = true;

    for (size_t i = 0; ok && !member->has_jobs && i < recording_run_count(member->recording); i++) {
        struct jobs jobs = {0};

        ok = recording_read_jobs(member->recording, recording_run(member->recording, i), &jobs,
                                 error);
        member->has_jobs = jobs.count > 0;
        free(jobs.items);
    }
    return ok;
}

/* Another tool's file has no jobs and no command, so it is as good as none. */
static bool open_recording(struct member *member, struct rtfit_error *error)
{
    const struct texts *paths = &member->task->recordings;

    if (paths->count == 0)
        return true;
    if (access(paths->items[0], R_OK) != 0)
        return FAIL_ERRNO(error, "cannot read its recording %s", paths->items[0]);
    if (!recording_recognise(paths->items[0]))
        return true;
    if (!recording_open(paths->items[0], &member->recording, error))
        return false;
    member->any_status = recording_number(member->recording, "any_status") == 1;
    return find_jobs(member, error);
}

static bool choose_command(const struct plan *plan, struct member *member,
                           struct rtfit_error *error)
{
    const char *recorded = member->recording ? recording_text(member->recording, "command") : NULL;

    member->directory = plan->directory;
    if (member->task->command.count > 0)
        return take_words(&member->task->command, &member->command, error);
    if (!recorded || !*recorded)
        return FAIL(error, "no recording says which program it is; give the task a `command` in "
                           "the system file, and plan again");
    member->directory = recording_text(member->recording, "directory");
    if (member->directory && access(member->directory, X_OK) != 0) {
        log_warning("%s, where %s was recorded, cannot be entered, so it runs here",
                    member->directory, member->task->name);
        member->directory = NULL;
    }
    return shell_words_split(recorded, &member->command, error);
}

static void count_levels(const struct plan *plan, struct member *member)
{
    for (size_t i = 0; i < plan->tasks.count; i++) {
        uint64_t priority = plan->tasks.items[i].priority;
        size_t first = 0;

        while (plan->tasks.items[first].priority != priority)
            first++;
        member->levels_above += first == i && priority > member->task->priority;
        member->levels_below += first == i && priority < member->task->priority;
    }
}

static struct member *add_member(struct cast *cast, const struct plan_task *task,
                                 struct rtfit_error *error)
{
    struct member member = {task, .group = NO_GROUP};

    return ARRAY_PUSH(&cast->members, member, error) ? &cast->members.items[cast->members.count - 1]
                                                     : NULL;
}

static bool add_task(const struct plan *plan, const struct plan_task *task, struct cast *cast,
                     struct rtfit_error *error)
{
    struct member *member = add_member(cast, task, error);

    if (!member)
        return false;
    for (size_t i = 0; i < task->cpus.count; i++)
        CPU_SET(task->cpus.items[i], &member->cpus);
    count_levels(plan, member);
    return (open_recording(member, error) && choose_command(plan, member, error)) ||
           FAIL_AT(error, "%s:%zu: task %s", plan->file, task->line, task->name);
}

static bool add_best_effort(const struct plan *plan, const struct plan_cpu *cpu, struct cast *cast,
                            struct rtfit_error *error)
{
    struct member *member = add_member(cast, NULL, error);

    if (!member)
        return false;
    member->cpus = cpus_only((int)cpu->cpu);
    member->directory = plan->directory;
    return take_words(&plan->best_effort.command, &member->command, error);
}

static bool check_cpus(const struct plan *plan, const struct member *member,
                       struct rtfit_error *error)
{
    cpu_set_t online = cpus_online();

    for (int cpu = cpus_next(&member->cpus, -1); cpu >= 0; cpu = cpus_next(&member->cpus, cpu)) {
        if (!cpus_contain(&online, cpu))
            return FAIL(error,
                        "%s: %s runs on CPU %d, and this machine has CPUs %s; verify the plan on "
                        "its own board",
                        plan->file, member_name(member), cpu, cpus_format(&online).text);
    }
    return true;
}

static cpu_set_t cpus_in_use(const struct cast *cast, bool with_best_effort)
{
    cpu_set_t used;

    CPU_ZERO(&used);
    for (size_t i = 0; i < cast->members.count; i++) {
        if (cast->members.items[i].task || with_best_effort)
            CPU_OR(&used, &used, &cast->members.items[i].cpus);
    }
    return used;
}

/* rtfit keeps off the tasks' CPUs, and off the best-effort ones too where that leaves it one. */
static bool place(struct cast *cast, struct rtfit_error *error)
{
    cpu_set_t online = cpus_online();
    cpu_set_t used = cpus_in_use(cast, true);

    if (CPU_EQUAL(&used, &online))
        used = cpus_in_use(cast, false);
    return placement_choose(CPU_COUNT(&used) > 0 ? cpus_format(&used).text : NULL, false,
                            &cast->placement, error);
}

bool cast_make(const struct plan *plan, const struct trial_options *options, struct cast *cast,
               struct rtfit_error *error)
{
    bool has_best_effort = plan->best_effort.command.count > 0 && !options->no_best_effort;
    bool ok = plan->tasks.count > 0 || FAIL(error, "%s has no tasks to run", plan->file);

    for (size_t i = 0; ok && i < plan->tasks.count; i++)
        ok = add_task(plan, &plan->tasks.items[i], cast, error);
    for (size_t i = 0; ok && has_best_effort && i < plan->cpus.count; i++) {
        if (plan->cpus.items[i].role == ROLE_BEST_EFFORT)
            ok = add_best_effort(plan, &plan->cpus.items[i], cast, error);
    }
    for (size_t i = 0; ok && i < cast->members.count; i++)
        ok = check_cpus(plan, &cast->members.items[i], error);
    return ok && place(cast, error) && cast_add_groups(plan, cast, error);
}

void cast_release(struct cast *cast)
{
    for (size_t i = 0; i < cast->members.count; i++) {
        recording_close(cast->members.items[i].recording);
        word_list_release(&cast->members.items[i].command);
        word_list_release(&cast->members.items[i].environment);
    }
    for (size_t i = 0; i < cast->groups.count; i++)
        free(cast->groups.items[i].budgets.items);
    free(cast->members.items);
    free(cast->groups.items);
    *cast = (struct cast){0};
}
