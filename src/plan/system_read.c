#include "plan/system.h"

#include <inttypes.h>
#include <string.h>

#include "base/shell_words.h"
#include "base/units.h"
#include "plan/fields.h"

/* Times are added and multiplied many times over, so they are kept far from overflow. */
#define MAX_TIME_NS (UINT64_C(86400) * 365 * NS_PER_S)
#define MAX_MARGIN_PPM (100 * WHOLE_PPM)

static bool read_time(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    return read_positive_duration(value, field, error) &&
           (*(uint64_t *)field <= MAX_TIME_NS || FAIL_IN(value, error, "give a year at most"));
}

static bool read_margin(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    if (!yaml_read_percent(value, field, error))
        return false;
    /* 0.05 could mean a twentieth, and would be taken for a hundredth of that. */
    if (!strchr(value->text, '%') && *(uint64_t *)field > 0)
        return FAIL_IN(value, error, "'%s' has no unit; write it like 5%%", value->text);
    return *(uint64_t *)field <= MAX_MARGIN_PPM || FAIL_IN(value, error, "give 10000%% at most");
}

static bool read_format(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    uint64_t version;

    (void)field;
    return read_positive_count(value, &version, error) &&
           (version <= SYSTEM_FORMAT_VERSION ||
            FAIL_IN(value, error, "this rtfit reads system files up to format %d; use a newer one",
                    SYSTEM_FORMAT_VERSION));
}

static bool read_spare(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    static const char *const names[] = {"slack", "best_effort", "tasks", NULL};

    return read_enum(value, names, field, error);
}

static bool read_arbitration(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    static const char *const names[] = {"fifo", "priority", "any", NULL};

    return read_enum(value, names, field, error);
}

static bool read_consents(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    static const char *const names[] = {"proxy", "emulated", "no_thrasher", NULL};
    const struct yaml_value *items;
    size_t count = items_of(value, &items);
    bool *accepts = field;

    for (size_t i = 0; i < count; i++) {
        size_t index;

        if (!yaml_read_choice(&items[i], names, &index, error))
            return false;
        accepts[index] = true;
    }
    return true;
}

/* A list of words, or one text that is quoted as a recording's command is. */
static bool read_command(const struct yaml_value *map, struct system *system, struct texts *command,
                         struct rtfit_error *error)
{
    const struct yaml_value *value = yaml_find(map, "command");
    size_t first = system->kept.count;
    const char *text;

    if (!value || value->kind == YAML_LIST)
        return !value || read_texts(value, command, error);
    if (!yaml_read_text(value, &text, error))
        return false;
    if (!shell_words_split(text, &system->kept, error))
        return FAIL_IN(value, error, "%s; give its words as a list, such as [sh, -c, 'a | b']",
                       error->message);
    for (size_t i = first; i < system->kept.count; i++) {
        if (!texts_add(command, system->kept.items[i], error))
            return false;
    }
    return true;
}

static bool check_cpu(const struct yaml_value *place, const struct board *board, uint64_t cpu,
                      struct rtfit_error *error)
{
    return board->cpu_count == 0 || cpu < board->cpu_count ||
           FAIL_IN(place, error, "the board has no CPU %" PRIu64 "; give one from 0 to %" PRIu64,
                   cpu, board->cpu_count - 1);
}

/* Reads `cpu` or `cpus`. */
static bool read_cpus(const struct yaml_value *map, const struct board *board,
                      struct cpu_numbers *cpus, struct rtfit_error *error)
{
    const struct yaml_value *one = yaml_find(map, "cpu");
    const struct yaml_value *many = yaml_find(map, "cpus");
    const struct yaml_value *value = one ? one : many;

    if (one && many)
        return FAIL_IN(many, error, "'cpu' is given too; keep one");
    if (value && !read_cpu_numbers(value, cpus, error))
        return false;
    for (size_t i = 0; value && i < cpus->count; i++) {
        if (!check_cpu(value, board, cpus->items[i], error))
            return false;
    }
    return true;
}

static bool find_accelerator(const struct yaml_value *place, const struct board *board,
                             const char *name, const struct board_accelerator **accelerator,
                             struct rtfit_error *error)
{
    *accelerator = board_accelerator(board, name);
    if (*accelerator)
        return board_check_calibrated(board, *accelerator, error);
    error_set(error, 0, "the board has no accelerator '%s'; %s", name,
              board->accelerator_count ? "give one of" : "add it to the board's 'accelerators'");
    for (size_t i = 0; i < board->accelerator_count; i++)
        error_append(error, "%s %s", i ? "," : "", board->accelerators[i].name);
    yaml_place(place, error);
    return false;
}

static bool check_name_is_new(const struct yaml_value *place, const struct system *system,
                              const char *name, struct rtfit_error *error)
{
    size_t uses = 0;

    for (size_t i = 0; i < system->tasks.count; i++)
        uses += strcmp(system->tasks.items[i].name, name) == 0;
    for (size_t i = 0; i < system->fixed.count; i++)
        uses += strcmp(system->fixed.items[i].name, name) == 0;
    return uses == 1 ||
           FAIL_IN(place_of(place, "name"), error, "'%s' is given twice; rename one", name);
}

static bool check_task(struct system *system, struct system_task *task, struct rtfit_error *error)
{
    const struct yaml_value *value = task->place;
    const struct yaml_value *accelerator = yaml_find(value, "accelerator");
    const char *name;

    if (accelerator &&
        (!yaml_read_text(accelerator, &name, error) ||
         !find_accelerator(accelerator, &system->board, name, &task->accelerator, error)))
        return false;
    if (task->cpus.count == 0 && !accelerator)
        return FAIL_IN(value, error, "say where %s runs: give it 'cpu', 'cpus' or 'accelerator'",
                       task->name);
    if (task->recordings.count == 0)
        return FAIL_IN(place_of(value, "recordings"), error,
                       "give at least one; 'rtfit record' makes them");
    if ((task->priority > 0) != (system->tasks.items[0].priority > 0))
        return FAIL_IN(value, error,
                       "only one of %s and %s has a priority; give every task one, or none",
                       system->tasks.items[0].name, task->name);
    return check_name_is_new(value, system, task->name, error);
}

static bool read_task(const struct yaml_value *value, void *target, struct rtfit_error *error)
{
    static const struct yaml_field fields[] = {
        {"name", yaml_read_text, offsetof(struct system_task, name), true},
        {"recordings", read_texts, offsetof(struct system_task, recordings), true},
        {"cpu", read_elsewhere},
        {"cpus", read_elsewhere},
        {"accelerator", read_elsewhere},
        {"every", read_time, offsetof(struct system_task, every_ns), true},
        {"deadline", read_time, offsetof(struct system_task, deadline_ns)},
        {"priority", read_positive_count, offsetof(struct system_task, priority)},
        {"margin", read_margin, offsetof(struct system_task, margin_ppm)},
        {"sleeps", yaml_read_flag, offsetof(struct system_task, sleeps)},
        {"allocator", yaml_read_text, offsetof(struct system_task, allocator)},
        {"context", yaml_read_bytes, offsetof(struct system_task, context_bytes)},
        {"memory", yaml_read_bytes, offsetof(struct system_task, memory_bytes)},
        {"command", read_elsewhere},
        {"event", yaml_read_text, offsetof(struct system_task, event)},
        {"write_event", yaml_read_text, offsetof(struct system_task, write_event)},
        {"event_size", read_positive_bytes, offsetof(struct system_task, event_bytes)},
        {"clock", yaml_read_frequency, offsetof(struct system_task, clock_hz)},
        {0},
    };
    struct system *system = target;
    struct system_task empty = {value, .margin_ppm = system->margin_ppm,
                                .allocator = system->allocator, .context_bytes = NOT_RECORDED,
                                .memory_bytes = NOT_RECORDED};

    if (system->tasks.count == MAX_SYSTEM_TASKS)
        return FAIL_IN(value, error, "a system can have %d tasks at most", MAX_SYSTEM_TASKS);
    if (!ARRAY_PUSH(&system->tasks, empty, error))
        return false;
    struct system_task *task = &system->tasks.items[system->tasks.count - 1];

    if (!yaml_read_fields(value, fields, task, error))
        return false;
    if (task->deadline_ns == 0)
        task->deadline_ns = task->every_ns;
    return read_cpus(value, &system->board, &task->cpus, error) &&
           read_command(value, system, &task->command, error) && check_task(system, task, error);
}

/* The shortest deadline goes first, and of two alike the one that the file has first. */
static void rank_by_deadline(struct system_task *tasks, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        tasks[i].priority = 1;
        for (size_t j = 0; j < count; j++)
            tasks[i].priority += tasks[j].deadline_ns > tasks[i].deadline_ns ||
                                 (tasks[j].deadline_ns == tasks[i].deadline_ns && j > i);
    }
}

static bool read_tasks(const struct yaml_value *value, void *target, struct rtfit_error *error)
{
    struct system *system = target;

    if (!read_each(value, read_task, system, error))
        return false;
    if (system->tasks.count == 0)
        return FAIL_IN(value, error, "give at least one");
    if (system->tasks.items[0].priority == 0)
        rank_by_deadline(system->tasks.items, system->tasks.count);
    return true;
}

static bool read_fixed_master(const struct yaml_value *value, void *target,
                              struct rtfit_error *error)
{
    static const struct yaml_field fields[] = {
        {"name", yaml_read_text, offsetof(struct fixed_master, name), true},
        {"bandwidth", yaml_read_bandwidth, offsetof(struct fixed_master, bytes_per_s)},
        {"memory", yaml_read_bytes, offsetof(struct fixed_master, memory_bytes)},
        {"fills_dram_at", read_positive_bandwidth,
         offsetof(struct fixed_master, fills_bytes_per_s)},
        {0},
    };
    struct system *system = target;
    struct fixed_master master = {0};

    if (!yaml_read_fields(value, fields, &master, error))
        return false;
    if (!yaml_find(value, "bandwidth") && !yaml_find(value, "memory"))
        return FAIL_IN(value, error, "give %s its 'bandwidth', its 'memory' or both", master.name);
    return ARRAY_PUSH(&system->fixed, master, error) &&
           check_name_is_new(value, system, master.name, error);
}

static bool read_fixed(const struct yaml_value *value, void *system, struct rtfit_error *error)
{
    return read_each(value, read_fixed_master, system, error);
}

/* A task on that accelerator, or with none, on that CPU. NULL where there is no such task. */
static const struct system_task *task_on(const struct system *system,
                                         const struct board_accelerator *accelerator, uint64_t cpu)
{
    for (size_t i = 0; i < system->tasks.count; i++) {
        const struct system_task *task = &system->tasks.items[i];

        if (accelerator ? task->accelerator == accelerator : cpu_numbers_contain(&task->cpus, cpu))
            return task;
    }
    return NULL;
}

static bool read_best_effort(const struct yaml_value *value, void *target,
                             struct rtfit_error *error)
{
    static const struct yaml_field fields[] = {
        {"cpus", read_elsewhere},
        {"cpu", read_elsewhere},
        {"memory", yaml_read_bytes, offsetof(struct system, best_effort.memory_bytes)},
        {"command", read_elsewhere},
        {"event", yaml_read_text, offsetof(struct system, best_effort.work.event)},
        {0},
    };
    struct system *system = target;
    struct cpu_numbers *cpus = &system->best_effort.cpus;

    if (!yaml_read_fields(value, fields, system, error) ||
        !read_cpus(value, &system->board, cpus, error))
        return false;
    if (cpus->count == 0)
        return FAIL_IN(value, error, "give its CPUs, like {cpus: [3]}");
    for (size_t i = 0; i < cpus->count; i++) {
        const struct system_task *task = task_on(system, NULL, cpus->items[i]);

        if (task)
            return FAIL_IN(value, error,
                           "CPU %" PRIu64 " runs %s, whose budget other work would spend; give "
                           "best effort CPUs of its own",
                           cpus->items[i], task->name);
    }
    return read_command(value, system, &system->best_effort.work.command, error);
}

static bool read_given_budget(const struct yaml_value *value, struct system *system,
                              struct rtfit_error *error)
{
    struct given_budget given = {value};
    struct rtfit_error not_a_cpu;
    const char *text;

    if (!yaml_read_text(value, &text, error))
        return false;
    if (!budget_parse(text, &given.budget, error)) {
        yaml_place(value, error);
        return false;
    }
    if (parse_count(value->key, &given.cpu, &not_a_cpu)
            ? !check_cpu(value, &system->board, given.cpu, error)
            : !find_accelerator(value, &system->board, value->key, &given.accelerator, error))
        return false;
    if (!task_on(system, given.accelerator, given.cpu) &&
        (given.accelerator || !cpu_numbers_contain(&system->best_effort.cpus, given.cpu)))
        return FAIL_IN(value, error, "nothing runs there; give it a task, or leave the budget out");
    if (given.accelerator && given.budget.in_events)
        return FAIL_IN(value, error, "give an accelerator a bandwidth, like 200MiB/s");
    for (size_t i = 0; !given.accelerator && i < system->budgets.count; i++) {
        if (!system->budgets.items[i].accelerator && system->budgets.items[i].cpu == given.cpu)
            return FAIL_IN(value, error, "that CPU has a budget already; keep one");
    }
    return ARRAY_PUSH(&system->budgets, given, error);
}

static bool read_budgets(const struct yaml_value *value, void *system, struct rtfit_error *error)
{
    if (value->kind != YAML_MAP)
        return FAIL_IN(value, error, "write them like {0: 3000ev, apex0: 200MiB/s}");
    for (size_t i = 0; i < value->children.count; i++) {
        if (!read_given_budget(&value->children.items[i], system, error))
            return false;
    }
    return true;
}

static bool read_board(const struct yaml_value *value, void *board, struct rtfit_error *error)
{
    return board_read(value, board, error) && board_check_calibrated(board, NULL, error);
}

static bool settle_spare(struct system *system, struct rtfit_error *error)
{
    const struct yaml_value *spare = yaml_find(&system->tree, "spare");
    size_t sharing = system->best_effort.cpus.count;

    for (size_t i = 0; i < system->budgets.count; i++)
        sharing -= !system->budgets.items[i].accelerator &&
                   cpu_numbers_contain(&system->best_effort.cpus, system->budgets.items[i].cpu);
    if (!spare)
        system->spare = sharing > 0 ? SPARE_BEST_EFFORT : SPARE_SLACK;
    else if (system->spare == SPARE_BEST_EFFORT && sharing == 0)
        return FAIL_IN(spare, error, "no CPU can take it; add 'best_effort: {cpus: [...]}'");
    else if (system->spare != SPARE_BEST_EFFORT && sharing > 0)
        return FAIL_IN(spare, error,
                       "that leaves the best-effort CPUs nothing; give each a budget in 'budgets'");
    return true;
}

bool system_read(const char *path, struct system *system, struct rtfit_error *error)
{
    static const struct yaml_field fields[] = {
        {"format", read_format},
        {"board", read_board, offsetof(struct system, board), true},
        {"period", read_time, offsetof(struct system, period_ns)},
        {"memory", read_positive_bytes, offsetof(struct system, memory_bytes)},
        {"basis", read_basis, offsetof(struct system, basis)},
        {"margin", read_margin, offsetof(struct system, margin_ppm)},
        {"allocator", yaml_read_text, offsetof(struct system, allocator)},
        {"accept", read_consents, offsetof(struct system, accepts)},
        {"regulate_writes", yaml_read_flag, offsetof(struct system, regulate_writes)},
        {"arbitration", read_arbitration, offsetof(struct system, arbitration)},
        {"spare", read_spare, offsetof(struct system, spare)},
        {"enforcer", read_enforcer, offsetof(struct system, enforcer)},
        {"tasks", read_tasks, 0, true},
        {"fixed", read_fixed},
        {"best_effort", read_best_effort},
        {"budgets", read_budgets},
        {0},
    };

    *system = (struct system){
        .period_ns = DEFAULT_PERIOD_NS, .memory_bytes = NOT_RECORDED, .margin_ppm = NOT_RECORDED};
    if (!system_keep(system, path, &system->file, error) ||
        !yaml_load_file(system->file, &system->tree, error))
        return false;
    if (yaml_find(&system->tree, "holds"))
        return FAIL(error, "%s is a plan; give the system file that it was made from", path);
    const struct yaml_value *format = yaml_find(&system->tree, "format");

    /* A newer format is named before any key that it brought. */
    return (!format || read_format(format, NULL, error)) &&
           yaml_read_fields(&system->tree, fields, system, error) && settle_spare(system, error);
}
