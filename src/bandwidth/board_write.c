/* Writes a board so that it reads back as it is. */
#include <inttypes.h>
#include <string.h>

#include "bandwidth/board.h"
#include "base/units.h"

/* In the largest unit that keeps it whole. Each unit is `step` of the one before it. */
static struct formatted exact(uint64_t value, uint64_t step, const char *const *units)
{
    struct formatted out;

    for (; value > 0 && value % step == 0 && units[1]; units++)
        value /= step;
    snprintf(out.text, sizeof(out.text), "%" PRIu64 "%s", value, *units);
    return out;
}

static struct formatted exact_rate(uint64_t rate)
{
    static const char *const binary[] = {"B/s", "KiB/s", "MiB/s", "GiB/s", NULL};
    static const char *const decimal[] = {"B/s", "kB/s", "MB/s", "GB/s", NULL};

    return rate % 1000000 == 0 && rate % (1 << 20) != 0 ? exact(rate, 1000, decimal)
                                                        : exact(rate, 1024, binary);
}

static struct formatted exact_time(uint64_t ns)
{
    return exact(ns, 1000, (const char *const[]){"ns", "us", "ms", NULL});
}

static struct formatted exact_share(uint64_t ppm)
{
    struct formatted out;

    snprintf(out.text, sizeof(out.text), "%.10g%%", (double)ppm / 10000);
    return out;
}

static const char *yes_or_no(bool flag)
{
    return flag ? "yes" : "no";
}

static void write_name(const char *key, const char *text, FILE *out)
{
    if (!*text)
        return;
    fprintf(out, "%s: ", key);
    yaml_write_text(out, text);
    fputc('\n', out);
}

static void write_dram(const struct dram_model *model, const char *indent, FILE *out)
{
    const uint64_t *fills = model->fills_bytes_per_s;

    if (fills[READS] > 0)
        fprintf(out, "%sfills_dram_at: %s\n", indent, exact_rate(fills[READS]).text);
    if (fills[WRITES] != fills[READS])
        fprintf(out, "%swrites_fill_dram_at: %s\n", indent, exact_rate(fills[WRITES]).text);
    if (model->base_ppm > 0)
        fprintf(out, "%sbase_utilization: %s\n", indent, exact_share(model->base_ppm).text);
    fprintf(out, "%swrites_per_read: %.10g\n", indent,
            (double)model->writes_per_read_ppm / WHOLE_PPM);
}

static void write_accelerator(const struct board_accelerator *accelerator, FILE *out)
{
    const struct board_qos *qos = &accelerator->qos;

    fputs("  ", out);
    yaml_write_text(out, accelerator->name);
    fputs(":\n", out);
    write_dram(&accelerator->dram, "    ", out);
    if (accelerator->control == CONTROL_CUDA_GATE || accelerator->control == CONTROL_OPENCL_GATE)
        fprintf(out, "    gate: %s\n",
                accelerator->control == CONTROL_CUDA_GATE ? "cuda" : "opencl");
    if (accelerator->control != CONTROL_QOS)
        return;
    fputs("    qos:\n", out);
    write_name("      device", qos->device, out);
    if (qos->clock_hz > 0)
        fprintf(out, "      clock: %s\n",
                exact(qos->clock_hz, 1000, (const char *const[]){"Hz", "kHz", "MHz", NULL}).text);
    if (qos->transfer_bytes > 0)
        fprintf(out, "      transfer: %" PRIu64 "B\n", qos->transfer_bytes);
}

static size_t count_values(const struct board *board, const char *key, size_t before)
{
    size_t count = 0;

    for (size_t i = 0; i < before; i++)
        count += strcmp(board->machine[i].key, key) == 0;
    return count;
}

static void write_fact(const struct board *board, const char *key, FILE *out)
{
    size_t count = count_values(board, key, board->machine_count);
    const char *separator = count > 1 ? ": [" : ": ";

    fputs("  ", out);
    if (strchr(key, ':'))
        yaml_write_text(out, key);
    else
        fputs(key, out);
    for (size_t i = 0; i < board->machine_count; i++) {
        if (strcmp(board->machine[i].key, key) != 0)
            continue;
        fputs(separator, out);
        yaml_write_text(out, board->machine[i].value);
        separator = ", ";
    }
    fputs(count > 1 ? "]\n" : "\n", out);
}

static void write_calibration(const struct calibration *calibration, FILE *out)
{
    if (calibration->method == CALIBRATION_ENTERED)
        return;
    fprintf(out, "calibration:\n  method: %s\n  evidence: %s\n  fit_error: %s\n  saturated: %s%s\n",
            calibration_method_names[calibration->method], evidence_name(calibration->evidence),
            exact_share(calibration->fit_error_ppm).text, yes_or_no(calibration->saturated),
            calibration->saturated ? "" : "  # the highest load tested is the limit");
    if (calibration->highest_bytes_per_s > 0)
        fprintf(out, "  highest_load: %s\n", exact_rate(calibration->highest_bytes_per_s).text);
    fprintf(out, "  quick: %s\n  disturbed: %s\n", yes_or_no(calibration->quick),
            yes_or_no(calibration->disturbed));
}

void board_write(const struct board *board, FILE *out)
{
    fprintf(out, "format: %d\n", BOARD_FORMAT_VERSION);
    write_name("name", board->name, out);
    write_name("chip", board->chip, out);
    write_name("enforcer", board->enforcer, out);
    if (board->cpu_count > 0)
        fprintf(out, "cpus: %" PRIu64 "\n", board->cpu_count);
    if (board->line_bytes > 0)
        fprintf(out, "line: %" PRIu64 "B\n", board->line_bytes);
    fprintf(out, "partitioned_cache: %s\n", yes_or_no(board->partitioned_cache));
    if (board->saturation_ppm > 0)
        fprintf(out, "saturation: %s\n", exact_share(board->saturation_ppm).text);
    if (board->contention_latency_ns > 0)
        fprintf(out, "contention_latency: %s\n", exact_time(board->contention_latency_ns).text);
    if (board->has_overhead)
        fprintf(out, "regulator: {time: %s, events: %" PRIu64 "}\n",
                exact_time(board->overhead.time_ns).text, board->overhead.events);
    fputs("cpu:\n", out);
    write_dram(&board->cpu, "  ", out);
    if (board->accelerator_count > 0)
        fputs("accelerators:\n", out);
    for (size_t i = 0; i < board->accelerator_count; i++)
        write_accelerator(&board->accelerators[i], out);
    if (board->machine_count > 0)
        fputs("machine:\n", out);
    for (size_t i = 0; i < board->machine_count; i++) {
        if (count_values(board, board->machine[i].key, i) == 0)
            write_fact(board, board->machine[i].key, out);
    }
    write_calibration(&board->calibration, out);
}
