/*
 * The MemGuard kernel module. A limit file takes one number for each online CPU, in one short
 * write, and reports no error: a 0 skips that CPU and all later ones, and what is past its buffer
 * is dropped. The module limits writes from the moment that it loads, so that file is always set.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"
#include "target/enforcer/cpu_budget.h"

#define FOLDER "/sys/kernel/debug/memguard"
#define PARAMETERS "/sys/module/memguard/parameters"
#define BUFFER_BYTES 256
#define MAX_FILE_BYTES ((size_t)1 << 20)
/* It has no "off". This is 640 GB/s, in few digits. */
#define UNLIMITED_LINES_PER_US 9999

/* A limit file as it reads. */
struct limit_file {
    struct path path;
    cpu_set_t cpus;
    uint64_t events[CPU_SETSIZE];
    /* Those that it is told never to throttle. */
    cpu_set_t exempt;
};

/* Each of these lets a CPU go past its budget. */
static const char *const sharing_modes[] = {"reclaim", "exclusive"};

static bool exists(const char *root, const char *name)
{
    return access(path_of("%s" FOLDER "/%s", root, name).text, F_OK) == 0;
}

static bool is_gone(const char *root)
{
    return access(path_of("%s" PARAMETERS, root).text, F_OK) != 0;
}

static bool probe(const char *root, struct rtfit_error *error)
{
    if (is_gone(root))
        return FAIL(error, "the MemGuard module is not loaded; load it with insmod");
    return exists(root, "read_limit") || exists(root, "limit") ||
           FAIL(error,
                "the MemGuard module is loaded, but %s" FOLDER " is out of reach; mount "
                "debugfs, and run as root",
                root);
}

static bool read_limits(struct limit_file *file, struct rtfit_error *error)
{
    struct file_contents contents;
    char *line;

    if (!text_read(file->path.text, MAX_FILE_BYTES, &contents, error))
        return false;
    for (struct line_reader reader = {.rest = contents.bytes}; (line = text_next_line(&reader));) {
        char *rest = line;
        size_t cpu = text_starts_with(line, "CPU") ? strtoul(line + 3, &rest, 10) : CPU_SETSIZE;

        if (cpu >= CPU_SETSIZE || *rest != ':')
            continue;
        CPU_SET(cpu, &file->cpus);
        file->events[cpu] = strtoull(rest + 1, NULL, 10);
        if (text_ends_with(line, "Yes"))
            CPU_SET(cpu, &file->exempt);
    }
    free(contents.bytes);
    return CPU_COUNT(&file->cpus) > 0 ||
           FAIL(error, "%s lists no CPU; this version of MemGuard is not known", file->path.text);
}

/* 0 where the file does not have it. */
static long read_mode(const char *control_path, const char *mode)
{
    struct word label = word_of("%s:", mode);
    struct file_contents contents;
    struct rtfit_error ignored;

    if (!text_read(control_path, MAX_FILE_BYTES, &contents, &ignored))
        return 0;
    const char *found = strstr(contents.bytes, label.text);
    long value = found ? strtol(found + strlen(label.text), NULL, 10) : 0;

    free(contents.bytes);
    return value;
}

static uint64_t read_parameter(const struct preparation *work, const char *name)
{
    char line[32];

    return file_read_line(line, sizeof(line), "%s" PARAMETERS "/%s", work->request->root, name)
               ? strtoull(line, NULL, 0)
               : NOT_RECORDED;
}

/* The parameter can be written, but the timer keeps the period that it was loaded with. */
static bool check_period(struct preparation *work, bool loaded, struct rtfit_error *error)
{
    const struct plan *plan = work->plan;
    uint64_t period_us = read_parameter(work, "g_period_us");

    if (plan->period_ns % NS_PER_US != 0 || plan->period_ns > NS_PER_S)
        return FAIL(error,
                    "%s: MemGuard's period is whole microseconds up to 1s; plan with such a "
                    "period",
                    plan->file);
    if (!loaded || period_us == plan->period_ns / NS_PER_US)
        return true;
    error_set(error, 0,
              "%s: its period is %s, and MemGuard's is %s; load the module again with "
              "g_period_us=%" PRIu64,
              plan->file, format_duration(plan->period_ns).text,
              format_duration(scale_u64(period_us, NS_PER_US, 1)).text,
              plan->period_ns / NS_PER_US);
    return tolerate(work, error);
}

/* For a dry run with no module: the limits that it would have once loaded. */
static void assume_limits(const struct preparation *work, enum channel channel,
                          struct limit_file *file)
{
    uint64_t bytes_per_s = (channel == READS ? 1000 : 500) * (UINT64_C(1) << 20);
    uint64_t events = scale_u64(bytes_per_s, work->plan->period_ns, NS_PER_S) / HARDWARE_LINE_BYTES;

    file->cpus = online_cpus(work);
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
        file->events[cpu] = max_u64(events, 1);
}

static bool join(const struct limit_file *file, const uint64_t *events, char text[BUFFER_BYTES],
                 struct rtfit_error *error)
{
    size_t length = 0;

    for (int cpu = cpus_next(&file->cpus, -1); cpu >= 0; cpu = cpus_next(&file->cpus, cpu)) {
        if (events[cpu] == 0 || events[cpu] > INT32_MAX)
            return FAIL(error,
                        "%s gives CPU %d no limit that can be written back; load the module "
                        "again",
                        file->path.text, cpu);
        length += (size_t)snprintf(text + length, BUFFER_BYTES - length, "%s%" PRIu64,
                                   length > 0 ? " " : "", events[cpu]);
        /* The line end needs the last byte. */
        if (length >= BUFFER_BYTES)
            return FAIL(error,
                        "MemGuard reads %d bytes at most, and the limits of %d CPUs take "
                        "more; use --enforcer regulator",
                        BUFFER_BYTES, CPU_COUNT(&file->cpus));
    }
    return true;
}

static bool limit_cpu(struct preparation *work, const struct plan_cpu *cpu, enum channel channel,
                      const struct limit_file *file, uint64_t *events, struct rtfit_error *error)
{
    const char *parameter = channel == READS ? "g_read_counter_id" : "g_write_counter_id";
    struct word remedy = word_of("load the module again with %s=0x%" PRIx64, parameter,
                                 planned_raw_event(work->plan, channel));
    bool planned = planned_events(cpu, channel) != NOT_RECORDED;
    uint64_t event_bytes = HARDWARE_LINE_BYTES;

    *events = min_u64(work->plan->period_ns / NS_PER_US * UNLIMITED_LINES_PER_US, INT32_MAX);
    if (planned && (!match_event(work, channel, read_parameter(work, parameter), remedy.text,
                                 &event_bytes, error) ||
                    !budget_in_events(work, cpu, channel, event_bytes, INT32_MAX, events, error)))
        return false;
    struct enforced_limit limit = limit_of_events(work, cpu, channel, event_bytes, *events);

    limit.place = file->path;
    limit.earlier = file->events[cpu->cpu];
    return add_limit(work, &limit, error);
}

static bool limit_channel(struct preparation *work, enum channel channel, struct limit_file *file,
                          struct rtfit_error *error)
{
    uint64_t events[CPU_SETSIZE];
    char earlier[BUFFER_BYTES];
    char text[BUFFER_BYTES];

    memcpy(events, file->events, sizeof(events));
    for (size_t i = 0; i < work->plan->cpus.count; i++) {
        const struct plan_cpu *cpu = &work->plan->cpus.items[i];

        if (!limit_cpu(work, cpu, channel, file, &events[cpu->cpu], error))
            return false;
        /* Only a dry run comes here with a CPU that the file lacks, and then it shows that too. */
        if (work->request->dry_run && !cpus_contain(&file->cpus, (int)cpu->cpu)) {
            CPU_SET(cpu->cpu, &file->cpus);
            file->events[cpu->cpu] = events[cpu->cpu];
        }
    }
    return join(file, file->events, earlier, error) && join(file, events, text, error) &&
           add_write(work, file->path.text, text, earlier, error);
}

static bool end_exemptions(struct preparation *work, const cpu_set_t *exempt,
                           struct rtfit_error *error)
{
    struct path control = path_of("%s" FOLDER "/control", work->request->root);
    bool ok = true;

    for (size_t i = 0; ok && i < COUNT_OF(sharing_modes); i++) {
        long mode = read_mode(control.text, sharing_modes[i]);

        ok = mode == 0 || add_write(work, control.text, word_of("%s 0", sharing_modes[i]).text,
                                    word_of("%s %ld", sharing_modes[i], mode).text, error);
    }
    for (int cpu = cpus_next(exempt, -1); ok && cpu >= 0; cpu = cpus_next(exempt, cpu))
        ok = !plan_find_cpu(work->plan, (uint64_t)cpu) ||
             add_write(work, control.text, word_of("rt %d 0", cpu).text,
                       word_of("rt %d 1", cpu).text, error);
    return ok;
}

static bool limit_cpus(struct preparation *work, struct rtfit_error *error)
{
    const char *root = work->request->root;
    bool loaded = probe(root, error);
    bool reads_only = loaded && !exists(root, "read_limit");
    struct limit_file file;

    if ((!loaded && !tolerate(work, error)) || !check_cpus_online(work, error) ||
        !check_period(work, loaded, error) ||
        (reads_only && !check_no_write_budget(work, "this version of MemGuard", error)))
        return false;
    for (enum channel channel = READS; channel < (reads_only ? WRITES : CHANNELS); channel++) {
        const char *prefix = channel == READS ? "read_" : "write_";

        file = (struct limit_file){path_of("%s" FOLDER "/%slimit", root, reads_only ? "" : prefix)};
        if (!loaded)
            assume_limits(work, channel, &file);
        if ((loaded && !read_limits(&file, error)) || !limit_channel(work, channel, &file, error))
            return false;
    }
    return end_exemptions(work, &file.exempt, error) &&
           add_caveat(work, error, "MemGuard does not count what a CPU causes in kernel mode");
}

static bool read_back(const struct enforced_limit *limit, struct read_back *found,
                      struct rtfit_error *error)
{
    struct limit_file file = {limit->place};
    struct path control;

    if (!read_limits(&file, error) || !path_read_in(file.path.text, "control", &control, error))
        return false;
    if (limit->index >= CPU_SETSIZE || !cpus_contain(&file.cpus, (int)limit->index))
        return FAIL(error, "%s does not list the CPU", file.path.text);
    found->setting = file.events[limit->index];
    snprintf(found->text, sizeof(found->text), "%sev", format_count(found->setting).text);
    if (cpus_contain(&file.exempt, (int)limit->index))
        text_copy(found->fault, sizeof(found->fault),
                  "MemGuard is told never to throttle this CPU");
    for (size_t i = 0; i < COUNT_OF(sharing_modes); i++) {
        if (read_mode(control.text, sharing_modes[i]) != 0)
            snprintf(found->fault, sizeof(found->fault),
                     "MemGuard's '%s' mode is on, which lets a CPU go past its budget",
                     sharing_modes[i]);
    }
    return true;
}

const struct enforcer memguard_enforcer = {
    .name = "memguard",
    .automatic = true,
    .probe = probe,
    .limit_cpus = limit_cpus,
    .is_gone = is_gone,
    .read_back = read_back,
};
