/*
 * Memory bandwidth allocation through resctrl: a control group for each CPU. Its unit is MiB/s
 * where it is mounted with mba_MBps, an eighth of a GB/s on AMD, and otherwise a percentage, which
 * is no bandwidth until the user says what 100% is. The kernel rounds up to its granularity, so
 * only values that it keeps as they are are written.
 */
#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"
#include "target/enforcer/cpu_budget.h"
#include "target/machine.h"

#define MOUNT "/sys/fs/resctrl"
#define FULL_BANDWIDTH "full_bandwidth"
#define MAX_FILE_BYTES ((size_t)4 << 20)
#define MAX_DOMAINS 64
#define AMD_UNIT_BYTES_PER_S 125000000
#define AMD_UNLIMITED 2048

struct scale {
    const char *unit;
    uint64_t unit_bytes_per_s;
    uint64_t granularity;
    uint64_t least;
    uint64_t most;
};

/* A group's MB line. */
struct allocation {
    uint64_t domains[MAX_DOMAINS];
    uint64_t values[MAX_DOMAINS];
    size_t count;
};

struct resctrl {
    struct path mount;
    struct scale scale;
    struct allocation defaults;
    uint64_t groups_left;
};

static bool is_mounted_with(const char *root, const char *option)
{
    struct file_contents mounts;
    struct rtfit_error ignored;

    if (!file_read(path_of("%s/proc/mounts", root).text, MAX_FILE_BYTES, &mounts, &ignored))
        return false;
    bool found = false;
    char *line;

    for (struct line_reader reader = {.rest = mounts.bytes}; (line = text_next_line(&reader));)
        found |= strstr(line, " " MOUNT " resctrl ") && strstr(line, option);
    free(mounts.bytes);
    return found;
}

static bool is_gone(const char *root)
{
    return !is_mounted_with(root, "");
}

static bool probe(const char *root, struct rtfit_error *error)
{
    if (is_gone(root))
        return FAIL(error,
                    "resctrl is not mounted; run 'mount -t resctrl -o mba_MBps resctrl " MOUNT
                    "', on AMD without the option");
    return access(path_of("%s" MOUNT "/info/MB", root).text, F_OK) == 0 ||
           FAIL(error, "this processor's resctrl cannot allocate memory bandwidth");
}

static bool parse_allocation(char *cells, struct allocation *allocation)
{
    char *cell;

    for (allocation->count = 0; (cell = strsep(&cells, ";")); allocation->count++) {
        struct rtfit_error ignored;
        char *domain = strsep(&cell, "=");

        if (allocation->count == MAX_DOMAINS || !cell ||
            !parse_count(text_trim(domain), &allocation->domains[allocation->count], &ignored) ||
            !parse_count(text_trim(cell), &allocation->values[allocation->count], &ignored))
            return false;
    }
    return true;
}

static bool read_allocation(const char *group, struct allocation *allocation,
                            struct rtfit_error *error)
{
    struct path path = path_of("%s/schemata", group);
    struct file_contents contents;
    bool found = false;
    char *line;

    if (!text_read(path.text, MAX_FILE_BYTES, &contents, error))
        return false;
    for (struct line_reader reader = {.rest = contents.bytes};
         !found && (line = text_next_line(&reader));)
        found = text_starts_with(line, "MB:") && parse_allocation(line + 3, allocation);
    free(contents.bytes);
    return found || FAIL(error, "%s has no MB line that rtfit knows", path.text);
}

static struct path format_allocation(const struct allocation *allocation)
{
    struct path line = {"MB:"};

    for (size_t i = 0; i < allocation->count; i++) {
        size_t length = strlen(line.text);

        snprintf(line.text + length, sizeof(line.text) - length, "%s%" PRIu64 "=%" PRIu64,
                 i > 0 ? ";" : "", allocation->domains[i], allocation->values[i]);
    }
    return line;
}

static uint64_t read_info(const struct resctrl *resctrl, const char *name)
{
    char line[32];

    return file_read_line(line, sizeof(line), "%s/info/%s", resctrl->mount.text, name)
               ? strtoull(line, NULL, 10)
               : NOT_RECORDED;
}

static bool scale_percent(struct preparation *work, struct scale *scale, struct rtfit_error *error)
{
    const struct plan_setting *full = enforcer_setting(work, FULL_BANDWIDTH);
    uint64_t bytes_per_s;

    if (!full)
        return FAIL(error,
                    "resctrl takes percentages here, which are no bandwidth; mount it with -o "
                    "mba_MBps, or say what one CPU reaches at 100%% in the system file: "
                    "'enforcer: {name: resctrl, " FULL_BANDWIDTH ": 10GiB/s}'");
    if (!parse_bandwidth(full->value, &bytes_per_s, error) ||
        !(bytes_per_s >= 100 || FAIL(error, "'%s' is too little", full->value)))
        return FAIL_AT(error, "%s:%zu: " FULL_BANDWIDTH, work->plan->file, full->line);
    scale->unit = "%";
    scale->unit_bytes_per_s = bytes_per_s / 100;
    scale->most = 100;
    return add_caveat(work, error,
                      "a percentage is taken as that share of %s, which the hardware "
                      "does not promise",
                      format_bandwidth(bytes_per_s).text);
}

static bool find_scale(struct preparation *work, struct resctrl *resctrl, struct rtfit_error *error)
{
    const char *root = work->request->root;
    struct cpu_identity identity = cpu_identify(path_of("%s" CPUINFO_PATH, root).text, 0);
    struct scale *scale = &resctrl->scale;

    *scale = (struct scale){.granularity = read_info(resctrl, "MB/bandwidth_gran"),
                            .least = read_info(resctrl, "MB/min_bandwidth")};
    if (scale->granularity - 1 >= 100 || scale->least > 100)
        return FAIL(error, "%s/info/MB does not give the granularity and the minimum",
                    resctrl->mount.text);
    if (is_mounted_with(root, ",mba_MBps")) {
        /* Older kernels round MiB/s to the granularity of the percentages too. */
        *scale = (struct scale){" MiB/s", 1 << 20, scale->granularity, 1, UINT32_MAX - 1};
        return add_caveat(work, error,
                          "the kernel corrects its throttling once a second, so a CPU "
                          "can exceed its limit for seconds");
    }
    if (!text_starts_with(identity.id, "AuthenticAMD") && !text_starts_with(identity.id, "Hygon"))
        return scale_percent(work, scale, error);
    scale->unit = "/8 GB/s";
    scale->unit_bytes_per_s = AMD_UNIT_BYTES_PER_S;
    scale->most = AMD_UNLIMITED - 1;
    return true;
}

static bool read_group_cpus(const char *group, cpu_set_t *cpus)
{
    struct rtfit_error ignored;
    char list[512];

    CPU_ZERO(cpus);
    return file_read_line(list, sizeof(list), "%s/cpus_list", group) &&
           cpus_parse(list, cpus, &ignored);
}

/* `group` is "" where the CPU is in the default one. `count` is how many others there are. */
static void find_group(const struct resctrl *resctrl, int cpu, struct path *group, uint64_t *count)
{
    DIR *folder = opendir(resctrl->mount.text);
    const struct dirent *entry;

    *group->text = '\0';
    *count = 0;
    while (folder && (entry = readdir(folder))) {
        struct path path = path_of("%s/%s", resctrl->mount.text, entry->d_name);
        cpu_set_t cpus;

        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
            access(path_of("%s/schemata", path.text).text, F_OK) != 0)
            continue;
        ++*count;
        if (read_group_cpus(path.text, &cpus) && cpus_contain(&cpus, cpu))
            *group = path;
    }
    if (folder)
        closedir(folder);
}

/* Every resource has a class for each group, so the scarcest sets the number. */
static uint64_t count_groups_left(const struct resctrl *resctrl)
{
    static const char *const resources[] = {"MB", "SMBA", "L3", "L3CODE", "L2", "L2CODE"};
    uint64_t classes = NOT_RECORDED;
    struct path ignored;
    uint64_t groups;

    for (size_t i = 0; i < COUNT_OF(resources); i++)
        classes =
            min_u64(classes, read_info(resctrl, word_of("%s/num_closids", resources[i]).text));
    find_group(resctrl, 0, &ignored, &groups);
    return excess_u64(classes, groups + 1);
}

/* A group that is there already may hold the CPU's part of the cache, so the CPU stays in it. */
static bool set_in_group(struct preparation *work, int cpu, const char *group, const char *line,
                         struct rtfit_error *error)
{
    struct allocation earlier;
    cpu_set_t cpus;

    if (!read_group_cpus(group, &cpus) || CPU_COUNT(&cpus) > 1)
        return FAIL(error,
                    "CPU %d shares the resctrl group %s with others, and needs a limit of "
                    "its own; give it a group of its own, or none",
                    cpu, group);
    return read_allocation(group, &earlier, error) &&
           add_write(work, path_of("%s/schemata", group).text, line,
                     format_allocation(&earlier).text, error);
}

/* Removing the group undoes all three steps, and gives the CPU back to the default one. */
static bool set_in_new_group(struct preparation *work, struct resctrl *resctrl, int cpu,
                             const char *group, const char *line, struct rtfit_error *error)
{
    const char *const *remove = WORDS("rmdir", group);

    if (access(group, F_OK) == 0)
        return FAIL(error, "%s is there already, without CPU %d; remove it with rmdir", group, cpu);
    if (resctrl->groups_left-- == 0)
        return FAIL(error,
                    "resctrl has no group left for CPU %d; remove some from %s, or use "
                    "--enforcer regulator",
                    cpu, resctrl->mount.text);
    return add_step(work, WORDS("mkdir", group), remove, error) &&
           add_step(work, WORDS("write", path_of("%s/schemata", group).text, line), remove,
                    error) &&
           add_step(work,
                    WORDS("write", path_of("%s/cpus_list", group).text, word_of("%d", cpu).text),
                    remove, error);
}

static bool limit_cpu(struct preparation *work, struct resctrl *resctrl, const struct plan_cpu *cpu,
                      struct rtfit_error *error)
{
    const struct scale *scale = &resctrl->scale;
    struct enforced_limit limit = limit_on(work, word_of("CPU %" PRIu64, cpu->cpu).text, CHANNELS);
    struct allocation allocation = resctrl->defaults;
    uint64_t steps;
    uint64_t groups;

    limit.planned_bytes_per_s = planned_traffic(work->plan, cpu);
    if (!round_to_steps(work, cpu, READS, limit.planned_bytes_per_s,
                        scale->unit_bytes_per_s * scale->granularity,
                        max_u64(divide_up(scale->least, scale->granularity), 1),
                        scale->most / scale->granularity, &steps, error))
        return false;
    limit.index = cpu->cpu;
    limit.setting = steps * scale->granularity;
    limit.bytes_per_s = limit.setting * scale->unit_bytes_per_s;
    snprintf(limit.setting_text, sizeof(limit.setting_text), "%" PRIu64 "%s", limit.setting,
             scale->unit);
    for (size_t i = 0; i < allocation.count; i++)
        allocation.values[i] = limit.setting;
    struct path line = format_allocation(&allocation);

    find_group(resctrl, (int)cpu->cpu, &limit.place, &groups);
    if (*limit.place.text)
        return set_in_group(work, (int)cpu->cpu, limit.place.text, line.text, error) &&
               add_limit(work, &limit, error);
    limit.place = path_of("%s/rtfit-cpu%" PRIu64, resctrl->mount.text, cpu->cpu);
    return set_in_new_group(work, resctrl, (int)cpu->cpu, limit.place.text, line.text, error) &&
           add_limit(work, &limit, error);
}

static bool limit_cpus(struct preparation *work, struct rtfit_error *error)
{
    struct resctrl resctrl = {path_of("%s" MOUNT, work->request->root)};
    bool ok = check_counts_traffic(work, error) && probe(work->request->root, error) &&
              check_cpus_online(work, error) && find_scale(work, &resctrl, error) &&
              read_allocation(resctrl.mount.text, &resctrl.defaults, error) &&
              add_caveat(work, error,
                         "resctrl slows each request instead of keeping a budget for each period, "
                         "so the plan's response times are not assured: check them with 'rtfit "
                         "verify'") &&
              add_caveat(work, error,
                         "a task that is in a resctrl group of its own has that group's "
                         "limit, and not its CPU's");

    resctrl.groups_left = count_groups_left(&resctrl);
    for (size_t i = 0; ok && i < work->plan->cpus.count; i++)
        ok = limit_cpu(work, &resctrl, &work->plan->cpus.items[i], error);
    return ok;
}

static bool read_back(const struct enforced_limit *limit, struct read_back *found,
                      struct rtfit_error *error)
{
    struct allocation allocation;
    cpu_set_t cpus;

    if (!read_allocation(limit->place.text, &allocation, error))
        return false;
    found->setting = limit->setting;
    for (size_t i = 0; i < allocation.count; i++) {
        if (allocation.values[i] != limit->setting)
            found->setting = allocation.values[i];
    }
    snprintf(found->text, sizeof(found->text), "%" PRIu64, found->setting);
    if (!read_group_cpus(limit->place.text, &cpus) || CPU_COUNT(&cpus) != 1 ||
        (uint64_t)cpus_next(&cpus, -1) != limit->index)
        text_copy(found->fault, sizeof(found->fault), "the CPU is not alone in its resctrl group");
    return true;
}

const struct enforcer resctrl_enforcer = {
    .name = "resctrl",
    .keys = (const char *const[]){FULL_BANDWIDTH, NULL},
    .probe = probe,
    .limit_cpus = limit_cpus,
    .is_gone = is_gone,
    .read_back = read_back,
};
