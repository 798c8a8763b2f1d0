#include "plan/plan_file.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file_draft.h"
#include "base/path.h"
#include "base/units.h"

/* How a kind of figure is written, exactly. */
struct notation {
    /* Rising, and ended by one with no name. Each is `step` times the one before. */
    const char *units[6];
    uint64_t step;
    /* A unit is used for a fraction of it too. */
    bool decimal;
};

static const struct notation as_count = {{""}};
static const struct notation as_events = {{"ev"}};
static const struct notation as_time = {{"ns", "us", "ms", "s"}, 1000, true};
static const struct notation as_clock = {{"Hz", "kHz", "MHz", "GHz"}, 1000, true};
static const struct notation as_size = {{"B", "KiB", "MiB", "GiB"}, 1024};
static const struct notation as_rate = {{"B/s", "KiB/s", "MiB/s", "GiB/s"}, 1024};
static const struct notation as_share = {{"%"}};

struct writer {
    FILE *out;
    const char *path;
    /* What comes before the next key, and before each after that. */
    const char *lead;
    const char *between;
};

static void put_decimal(FILE *out, uint64_t value, uint64_t factor)
{
    fprintf(out, "%" PRIu64 "%s", value / factor, value % factor ? "." : "");
    while (value % factor) {
        value %= factor;
        factor /= 10;
        fprintf(out, "%" PRIu64, value / factor);
    }
}

static void put_key(struct writer *writer, const char *key)
{
    fprintf(writer->out, "%s%s:", writer->lead, key);
    writer->lead = writer->between;
}

static void put_figure(struct writer *writer, const char *key, uint64_t value,
                       const struct notation *notation)
{
    uint64_t factor = notation == &as_share ? 10000 : 1;
    size_t unit = 0;

    if (value == NOT_RECORDED)
        return;
    for (; notation->step > 0 && notation->units[unit + 1] && value >= factor * notation->step;
         unit++) {
        if (!notation->decimal && value / factor % notation->step != 0)
            break;
        factor *= notation->step;
    }
    put_key(writer, key);
    fputc(' ', writer->out);
    put_decimal(writer->out, min_u64(value, INT64_MAX), factor);
    fputs(notation->units[unit], writer->out);
}

static void put_word(struct writer *writer, const char *key, const char *word)
{
    put_key(writer, key);
    fprintf(writer->out, " %s", word);
}

static void put_text(struct writer *writer, const char *key, const char *text)
{
    if (!text || !*text)
        return;
    put_word(writer, key, "");
    yaml_write_text(writer->out, text);
}

/* A list with an item on each line, after `lead`. */
static void put_texts(struct writer *writer, const char *key, const struct texts *texts,
                      const char *lead)
{
    for (size_t i = 0; i < texts->count; i++) {
        if (i == 0)
            put_key(writer, key);
        fputs(lead, writer->out);
        yaml_write_text(writer->out, texts->items[i]);
    }
}

static bool put_path(struct writer *writer, const char *key, const char *target,
                     struct rtfit_error *error)
{
    struct path path;

    if (!target)
        return true;
    if (!path_to_write_in(writer->path, target, &path, error))
        return false;
    put_text(writer, key, path.text);
    return true;
}

/* The writer of item `index` of the list `key`, with a key on each line. */
static struct writer begin_item(struct writer *writer, const char *key, size_t index)
{
    if (index == 0) {
        fputc('\n', writer->out);
        put_key(writer, key);
    }
    return (struct writer){writer->out, writer->path, "\n  - ", "\n    "};
}

/* The same, with the item on one line. End it with '}'. */
static struct writer begin_row(struct writer *writer, const char *key, size_t index)
{
    begin_item(writer, key, index);
    return (struct writer){writer->out, writer->path, "\n  - {", ", "};
}

/* The writer of a map on one line. End it with '}'. */
static struct writer begin_map(struct writer *writer, const char *key)
{
    put_key(writer, key);
    return (struct writer){writer->out, writer->path, " {", ", "};
}

static void put_settings(struct writer *map, const struct plan_settings *settings)
{
    for (size_t i = 0; i < settings->count; i++) {
        fputs(map->lead, map->out);
        yaml_write_text(map->out, settings->items[i].key);
        fputs(": ", map->out);
        yaml_write_text(map->out, settings->items[i].value);
        map->lead = map->between;
    }
}

static void put_enforcer(struct writer *writer, const struct plan_enforcer *enforcer)
{
    if (!enforcer->name)
        return;
    struct writer map = begin_map(writer, "enforcer");

    put_text(&map, "name", enforcer->name);
    put_settings(&map, &enforcer->settings);
    fputc('}', writer->out);
}

static void put_machine(struct writer *writer, const struct plan_settings *machine)
{
    struct writer keys = {writer->out, writer->path, "\n  ", "\n  "};

    if (machine->count > 0)
        put_key(writer, "machine");
    put_settings(&keys, machine);
}

static void put_best_effort(struct writer *writer, const struct plan_best_effort *best_effort)
{
    struct writer keys = {writer->out, writer->path, "\n  ", "\n  "};

    if (best_effort->command.count > 0 || best_effort->event)
        put_key(writer, "best_effort");
    put_texts(&keys, "command", &best_effort->command, "\n    - ");
    put_text(&keys, "event", best_effort->event);
}

static void put_terms(struct writer *writer, const struct plan *plan)
{
    put_text(writer, "board", plan->board);
    put_figure(writer, "board_cpus", plan->board_cpu_count, &as_count);
    put_enforcer(writer, &plan->enforcer);
    put_machine(writer, &plan->machine);
    put_figure(writer, "period", plan->period_ns, &as_time);
    put_figure(writer, "event_size", plan->event_bytes, &as_size);
    put_text(writer, "read_event", plan->read_event);
    put_text(writer, "write_event", plan->write_event);
    put_word(writer, "evidence", evidence_name(plan->evidence));
    put_word(writer, "emulated", plan->emulated ? "yes" : "no");
    put_word(writer, "basis", plan_basis_names[plan->basis]);
    put_figure(writer, "margin", plan->margin_ppm, &as_share);
    put_figure(writer, "contention_latency", plan->contention_latency_ns, &as_time);
    put_figure(writer, "regulator_time", plan->overhead.time_ns, &as_time);
    put_figure(writer, "regulator_events", plan->overhead.events, &as_events);
}

static void put_cpu(struct writer row, const struct plan_cpu *cpu)
{
    put_figure(&row, "cpu", cpu->cpu, &as_count);
    put_word(&row, "role", cpu_role_names[cpu->role]);
    put_figure(&row, "budget", cpu->budget_events, &as_events);
    put_figure(&row, "write_budget", cpu->write_budget_events, &as_events);
    put_figure(&row, "smallest_budget", cpu->smallest_budget_events, &as_events);
    put_figure(&row, "bandwidth", cpu->bytes_per_s, &as_rate);
    put_figure(&row, "utilization", cpu->utilization_ppm, &as_share);
    fputc('}', row.out);
}

static void put_qos(struct writer *item, const struct plan_qos *qos)
{
    struct writer keys = {item->out, item->path, "\n      ", "\n      "};

    put_key(item, "qos");
    put_text(&keys, "device", qos->device);
    put_text(&keys, "map", qos->map);
    if (qos->address != NOT_RECORDED) {
        put_key(&keys, "address");
        fprintf(keys.out, " 0x%" PRIx64, qos->address);
    }
    put_figure(&keys, "clock", qos->clock_hz, &as_clock);
    put_figure(&keys, "transfer", qos->transfer_bytes, &as_size);
    for (size_t i = 0; i < CHANNELS; i++) {
        struct writer map = begin_map(&keys, i == READS ? "read" : "write");

        put_figure(&map, "rate", qos->channels[i].rate, &as_count);
        put_figure(&map, "burst", qos->channels[i].burst, &as_count);
        put_figure(&map, "peak", qos->channels[i].peak, &as_count);
        fputc('}', map.out);
    }
}

static void put_accelerator(struct writer item, const struct plan_accelerator *accelerator)
{
    put_text(&item, "name", accelerator->name);
    put_figure(&item, "bandwidth", accelerator->bytes_per_s, &as_rate);
    if (accelerator->control == CONTROL_QOS) {
        put_qos(&item, &accelerator->qos);
        return;
    }
    struct writer map = begin_map(&item, "gate");

    put_word(&map, "api", accelerator->control == CONTROL_CUDA_GATE ? "cuda" : "opencl");
    put_figure(&map, "rate", accelerator->gate.rate_bytes_per_s, &as_rate);
    put_figure(&map, "bucket", accelerator->gate.bucket_bytes, &as_size);
    fputc('}', map.out);
}

static bool put_task(struct writer item, const struct plan_task *task, struct rtfit_error *error)
{
    put_text(&item, "name", task->name);
    put_word(&item, "cpus", "[");
    for (size_t i = 0; i < task->cpus.count; i++)
        fprintf(item.out, "%s%" PRIu64, i ? ", " : "", task->cpus.items[i]);
    fputc(']', item.out);
    put_text(&item, "accelerator", task->accelerator);
    put_figure(&item, "priority", task->priority, &as_count);
    put_figure(&item, "every", task->every_ns, &as_time);
    put_figure(&item, "deadline", task->deadline_ns, &as_time);
    put_figure(&item, "alone", task->alone_ns, &as_time);
    put_figure(&item, "response", task->response_ns, &as_time);
    put_figure(&item, "most_reads", task->most_reads, &as_events);
    put_word(&item, "evidence", evidence_name(task->evidence));
    put_text(&item, "allocator", task->allocator);
    if (!put_path(&item, "allocator_file", task->allocator_file, error))
        return false;
    put_figure(&item, "context", task->context_bytes, &as_size);
    put_figure(&item, "footprint", task->footprint_bytes, &as_size);
    put_texts(&item, "command", &task->command, "\n      - ");
    put_word(&item, "recordings", "[");
    for (size_t i = 0; i < task->recordings.count; i++) {
        struct path path;

        if (!path_to_write_in(item.path, task->recordings.items[i], &path, error))
            return false;
        fputs(i ? ", " : "", item.out);
        yaml_write_text(item.out, path.text);
    }
    fputc(']', item.out);
    return true;
}

static void put_master(struct writer row, const struct plan_master *master)
{
    put_text(&row, "name", master->name);
    put_word(&row, "kind", master_kind_names[master->kind]);
    put_figure(&row, "bandwidth", master->bytes_per_s, &as_rate);
    put_figure(&row, "utilization", master->utilization_ppm, &as_share);
    put_figure(&row, "memory", master->memory_bytes, &as_size);
    fputc('}', row.out);
}

static void put_violation(struct writer item, const struct plan_violation *violation)
{
    static const struct notation *const notations[] = {&as_time, &as_share, &as_size, &as_count};

    put_word(&item, "constraint", constraint_kind_names[violation->kind]);
    put_text(&item, "task", violation->task);
    put_figure(&item, "needed", violation->needed, notations[violation->kind]);
    put_figure(&item, "limit", violation->limit, notations[violation->kind]);
    put_text(&item, "problem", violation->problem);
    put_texts(&item, "cures", &violation->cures, "\n      - ");
}

static void put_verdict(struct writer *writer, const struct plan *plan)
{
    for (size_t i = 0; i < plan->masters.count; i++)
        put_master(begin_row(writer, "masters", i), &plan->masters.items[i]);
    put_figure(writer, "dram_utilization", plan->utilization_ppm, &as_share);
    put_figure(writer, "saturation", plan->saturation_ppm, &as_share);
    put_figure(writer, "memory", plan->memory_bytes, &as_size);
    put_figure(writer, "memory_limit", plan->memory_limit_bytes, &as_size);
    for (size_t i = 0; i < plan->violations.count; i++)
        put_violation(begin_item(writer, "violations", i), &plan->violations.items[i]);
    fputc('\n', writer->out);
    put_texts(writer, "assumptions", &plan->assumptions, "\n  - ");
    /* It comes last, so that a file that is cut short is never taken for a plan. */
    put_word(writer, "holds", plan->holds ? "true\n" : "false\n");
}

static bool put_plan(struct writer *writer, const struct plan *plan, struct rtfit_error *error)
{
    fprintf(writer->out, "# A plan from 'rtfit plan'. %s",
            plan->holds ? "It holds. 'rtfit apply' puts it in force."
                        : "It does NOT hold: see its violations.");
    put_figure(writer, "format", PLAN_FORMAT_VERSION, &as_count);
    if (!put_path(writer, "system", plan->system, error) ||
        !put_path(writer, "directory", plan->directory, error))
        return false;
    put_terms(writer, plan);
    if (plan->cpus.count == 0)
        put_word(writer, "cpus", "[]");
    for (size_t i = 0; i < plan->cpus.count; i++)
        put_cpu(begin_row(writer, "cpus", i), &plan->cpus.items[i]);
    for (size_t i = 0; i < plan->accelerators.count; i++)
        put_accelerator(begin_item(writer, "accelerators", i), &plan->accelerators.items[i]);
    for (size_t i = 0; i < plan->tasks.count; i++) {
        if (!put_task(begin_item(writer, "tasks", i), &plan->tasks.items[i], error))
            return false;
    }
    put_best_effort(writer, &plan->best_effort);
    put_verdict(writer, plan);
    return true;
}

bool plan_may_replace(const char *path, struct rtfit_error *error)
{
    struct stat status;

    return !path || stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
           plan_recognise(path) ||
           FAIL(error, "%s exists and is not a plan; give the plan another name, or remove it",
                path);
}

bool plan_save(const struct plan *plan, const char *path, struct rtfit_error *error)
{
    struct file_draft draft;

    if (!file_draft_begin(&draft, error))
        return false;
    struct writer writer = {draft.out, path, "\n", "\n"};

    return file_draft_end(&draft, put_plan(&writer, plan, error) ? path : NULL, error);
}
