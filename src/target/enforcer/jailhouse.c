/*
 * MemGuard and QoS inside the Jailhouse hypervisor, through its `jailhouse` command. Two forks have
 * them, with different words for MemGuard. Neither can read a setting back, so undoing one lifts
 * the limit, whatever was there before. Neither checks a number's range: it is cut to its field.
 */
#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "target/apply/tool.h"
#include "target/enforcer/cpu_budget.h"
#include "target/enforcer/qos_map.h"
#include "target/launch.h"

#define SYSFS "/sys/devices/jailhouse"
#define L2_REFILL 0x17
/* Its tool cuts a longer name short. */
#define MAX_DEVICE_NAME 14

struct jailhouse {
    char command[PATH_MAX];
    /* One of the two dialects' rows. */
    const struct enforcer *dialect;
};

static bool check_enabled(const char *path, struct rtfit_error *error)
{
    char line[8];

    if (!file_read_line(line, sizeof(line), "%s", path))
        return FAIL(error, "Jailhouse's driver is not loaded; run 'modprobe jailhouse'");
    return strcmp(line, "1") == 0 ||
           FAIL(error, "Jailhouse is not enabled; run 'jailhouse enable SYSTEM.cell'");
}

static bool is_gone(const char *root)
{
    struct rtfit_error ignored;

    return !check_enabled(path_of("%s" SYSFS "/enabled", root).text, &ignored);
}

/* Under another root, this machine's own command must not be found. */
static bool find_command(const char *root, char command[PATH_MAX], struct rtfit_error *error)
{
    static const char *const folders[] = {"/usr/local/sbin", "/usr/sbin", "/usr/local/bin",
                                          "/usr/bin"};
    char found[PATH_MAX];

    if (!*root && find_executable("jailhouse", found, error) && realpath(found, command))
        return true;
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        snprintf(command, PATH_MAX, "%s%s/jailhouse", root, folders[i]);
        if (access(command, X_OK) == 0)
            return true;
    }
    return FAIL(error, "there is no jailhouse command; install it, or put it on PATH");
}

/* `wanted` is a dialect's row, or the one that takes either. */
static bool find(const char *root, const struct enforcer *wanted, struct jailhouse *jailhouse,
                 struct rtfit_error *error)
{
    struct tool_run help;

    if (!check_enabled(path_of("%s" SYSFS "/enabled", root).text, error) ||
        !find_command(root, jailhouse->command, error) ||
        !tool_run((char *[]){jailhouse->command, "--help", NULL}, &help, error))
        return false;
    if (!strstr(help.output, "memguard"))
        return FAIL(error,
                    "%s has no MemGuard or QoS; they are in the forks jailhouse-rt and "
                    "Minerva",
                    jailhouse->command);
    jailhouse->dialect =
        strstr(help.output, "cell memguard") ? &jailhouse_rt_enforcer : &jailhouse_minerva_enforcer;
    return wanted == &jailhouse_enforcer || wanted == jailhouse->dialect ||
           FAIL(error, "%s is %s, not %s; name the enforcer 'jailhouse', which takes either",
                jailhouse->command, jailhouse->dialect->name, wanted->name);
}

static bool probe_either(const char *root, struct rtfit_error *error)
{
    struct jailhouse jailhouse;

    return find(root, &jailhouse_enforcer, &jailhouse, error);
}

static bool open_jailhouse(struct preparation *work, struct jailhouse *jailhouse,
                           struct rtfit_error *error)
{
    if (find(work->request->root, work->enforcer, jailhouse, error))
        return add_caveat(work, error,
                          "Jailhouse cannot read a setting back, so a restore lifts its "
                          "limits, and does not bring back earlier ones");
    text_copy(jailhouse->command, sizeof(jailhouse->command), "jailhouse");
    jailhouse->dialect =
        work->enforcer == &jailhouse_enforcer ? &jailhouse_minerva_enforcer : work->enforcer;
    return tolerate(work, error);
}

static bool add_written(struct preparation *work, struct enforced_limit limit,
                        struct rtfit_error *error)
{
    limit.place = path_of("%s" SYSFS "/enabled", work->request->root);
    return add_limit(work, &limit, error);
}

/* It has no "off": a period of 0 would interrupt the CPU without end. */
static bool limit_each_cpu(struct preparation *work, const char *command, struct rtfit_error *error)
{
    const struct plan *plan = work->plan;
    uint64_t raw = planned_raw_event(plan, READS);
    uint64_t event = raw == 0 || raw > UINT16_MAX ? L2_REFILL : raw;
    struct word period = word_of("%" PRIu64, plan->period_ns / NS_PER_US);
    struct word type = word_of("0x%" PRIx64, event);
    uint64_t event_bytes;
    bool ok = check_cpus_online(work, error) &&
              match_event(work, READS, event, "record with an event of the core's PMU",
                          &event_bytes, error);

    for (size_t i = 0; ok && i < plan->cpus.count; i++) {
        const struct plan_cpu *cpu = &plan->cpus.items[i];
        struct word number = word_of("%" PRIu64, cpu->cpu);
        uint64_t events;

        ok = budget_in_events(work, cpu, READS, event_bytes, UINT32_MAX, &events, error) &&
             add_step(work,
                      WORDS("run", command, "memguard", number.text, period.text,
                            word_of("%" PRIu64, events).text, type.text),
                      WORDS("run", command, "memguard", number.text, period.text, "4294967295",
                            type.text),
                      error) &&
             add_written(work, limit_of_events(work, cpu, READS, event_bytes, events), error);
    }
    return ok;
}

/* The smallest of their budgets, unless some task needs more. */
static uint64_t common_budget(const struct plan *plan, const cpu_set_t *cell, uint64_t event_bytes)
{
    uint64_t smallest = UINT32_MAX;
    uint64_t needed = 1;

    for (size_t i = 0; i < plan->cpus.count; i++) {
        const struct plan_cpu *cpu = &plan->cpus.items[i];

        if (!cpus_contain(cell, (int)cpu->cpu))
            continue;
        smallest = min_u64(smallest, scale_u64(cpu->budget_events, plan->event_bytes, event_bytes));
        needed =
            max_u64(needed, divide_up(scale_u64(needed_events(cpu, READS), plan->event_bytes, 1),
                                      event_bytes));
    }
    return min_u64(max_u64(smallest, needed), UINT32_MAX);
}

/* Those that get less come first, since they make room for those that get more. */
static bool accept_common_budget(struct preparation *work, const cpu_set_t *cell, uint64_t bytes,
                                 struct rtfit_error *error)
{
    const struct plan *plan = work->plan;

    for (int more = 0; more <= 1; more++) {
        for (size_t i = 0; i < plan->cpus.count; i++) {
            const struct plan_cpu *cpu = &plan->cpus.items[i];
            uint64_t planned = scale_u64(cpu->budget_events, plan->event_bytes, 1);

            if (cpus_contain(cell, (int)cpu->cpu) && (bytes > planned) == more &&
                !accept_rounding(work, cpu, READS, planned, bytes, error))
                return false;
        }
    }
    return true;
}

/* The cell goes by its number, since the tool misreads its other words after --name. */
static bool limit_cell(struct preparation *work, const char *command, const char *id,
                       const cpu_set_t *cell, cpu_set_t *unplaced, struct rtfit_error *error)
{
    const struct plan *plan = work->plan;
    size_t limits_before = work->change->limits.count;
    uint64_t event_bytes;

    if (!match_event(work, READS, L2_REFILL, "record with --event r17", &event_bytes, error))
        return false;
    uint64_t events = common_budget(plan, cell, event_bytes);

    if (!accept_common_budget(work, cell, scale_u64(events, event_bytes, 1), error)) {
        error_append(error, " (CPUs %s are one cell, and so get one budget)",
                     cpus_format(cell).text);
        return false;
    }
    for (size_t i = 0; i < plan->cpus.count; i++) {
        const struct plan_cpu *cpu = &plan->cpus.items[i];

        if (!cpus_contain(cell, (int)cpu->cpu))
            continue;
        CPU_CLR(cpu->cpu, unplaced);
        if (!add_written(work, limit_of_events(work, cpu, READS, event_bytes, events), error))
            return false;
    }
    return work->change->limits.count == limits_before ||
           add_step(work,
                    WORDS("run", command, "cell", "memguard", id,
                          word_of("%" PRIu64, plan->period_ns / NS_PER_US).text,
                          word_of("%" PRIu64, events).text),
                    WORDS("run", command, "cell", "memguard", id, "0", "0"), error);
}

static bool limit_each_cell(struct preparation *work, const char *command,
                            struct rtfit_error *error)
{
    struct path folder = path_of("%s" SYSFS "/cells", work->request->root);
    struct dirent **cells = NULL;
    int count = scandir(folder.text, &cells, NULL, versionsort);
    cpu_set_t unplaced = planned_cpus(work->plan);
    bool ok = true;

    for (int i = 0; i < count; i++) {
        const char *id = cells[i]->d_name;
        struct rtfit_error ignored;
        char list[512];
        cpu_set_t cell;

        if (ok && id[strspn(id, "0123456789")] == '\0' &&
            file_read_line(list, sizeof(list), "%s/%s/cpus_assigned_list", folder.text, id) &&
            cpus_parse(list, &cell, &ignored))
            ok = limit_cell(work, command, id, &cell, &unplaced, error);
        free(cells[i]);
    }
    free(cells);
    if (!ok || CPU_COUNT(&unplaced) == 0)
        return ok;
    error_set(error, 0, "no cell in %s has CPU %s; plan for the CPUs that Jailhouse has",
              folder.text, cpus_format(&unplaced).text);
    cpu_set_t root_cell = unplaced;

    return tolerate(work, error) && limit_cell(work, command, "0", &root_cell, &unplaced, error);
}

static bool limit_cpus(struct preparation *work, struct rtfit_error *error)
{
    const struct plan *plan = work->plan;
    struct jailhouse jailhouse;

    if (plan->period_ns % NS_PER_US != 0 || plan->period_ns > NS_PER_S)
        return FAIL(error,
                    "%s: Jailhouse's period is whole microseconds up to 1s; plan with such a "
                    "period",
                    plan->file);
    if (!check_no_write_budget(work, "Jailhouse", error) ||
        !open_jailhouse(work, &jailhouse, error))
        return false;
    return jailhouse.dialect == &jailhouse_rt_enforcer
               ? limit_each_cell(work, jailhouse.command, error)
               : limit_each_cpu(work, jailhouse.command, error);
}

/*
 * Each call sets the device's enable bits afresh, so it has all the parameters. Zeros turn this
 * one device off, where `qos disable` would lift others' settings too.
 */
static struct word qos_word(const char *device, const struct plan_qos_channel channels[CHANNELS])
{
    return word_of("%s:ar_r=%" PRIu64 ",ar_b=%" PRIu64 ",ar_p=%" PRIu64 ",aw_r=%" PRIu64
                   ",aw_b=%" PRIu64 ",aw_p=%" PRIu64,
                   device, channels[READS].rate, channels[READS].burst, channels[READS].peak,
                   channels[WRITES].rate, channels[WRITES].burst, channels[WRITES].peak);
}

static bool limit_qos(struct preparation *work, const struct plan_accelerator *accelerator,
                      struct rtfit_error *error)
{
    const struct plan_qos_channel off[CHANNELS] = {0};
    struct jailhouse jailhouse;
    struct qos_port port;

    if (!qos_find_port(work, accelerator, &port, error))
        return false;
    size_t length = strspn(port.device, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                        "0123456789_");

    if (length == 0 || port.device[length] != '\0' || length > MAX_DEVICE_NAME ||
        strcmp(port.device, "disable") == 0)
        return FAIL(error,
                    "%s:%zu: '%s' cannot be a device of Jailhouse's; give its name there as "
                    "qos.device in the board",
                    work->plan->file, accelerator->line, port.device);
    return open_jailhouse(work, &jailhouse, error) &&
           add_step(work,
                    WORDS("run", jailhouse.command, "qos",
                          qos_word(port.device, accelerator->qos.channels).text),
                    WORDS("run", jailhouse.command, "qos", qos_word(port.device, off).text),
                    error) &&
           add_written(work, qos_limit(work, accelerator, READS), error) &&
           add_written(work, qos_limit(work, accelerator, WRITES), error);
}

static bool read_back(const struct enforced_limit *limit, struct read_back *found,
                      struct rtfit_error *error)
{
    (void)found;
    return check_enabled(limit->place.text, error);
}

const struct enforcer jailhouse_enforcer = {
    .name = "jailhouse",
    .automatic = true,
    .probe = probe_either,
    .limit_cpus = limit_cpus,
    .limit_qos = limit_qos,
    .is_gone = is_gone,
    .read_back = read_back,
};

const struct enforcer jailhouse_rt_enforcer = {
    .name = "jailhouse-rt",
    .limit_cpus = limit_cpus,
    .limit_qos = limit_qos,
    .is_gone = is_gone,
    .read_back = read_back,
};

const struct enforcer jailhouse_minerva_enforcer = {
    .name = "jailhouse-minerva",
    .limit_cpus = limit_cpus,
    .limit_qos = limit_qos,
    .is_gone = is_gone,
    .read_back = read_back,
};
