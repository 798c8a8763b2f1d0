#include "report/calibrate.h"

#include "base/log.h"
#include "report/paragraph.h"
#include "report/printable.h"
#include "report/table.h"
#include "report/traffic.h"

#define LARGE_FIT_ERROR_PPM 200000

static struct formatted percent(uint64_t ppm)
{
    return ppm == NOT_RECORDED ? (struct formatted){""}
                               : format_share((double)ppm, WHOLE_PPM, false);
}

static uint64_t latency_ns(const struct load_point *point)
{
    return point->latency_ps == NOT_RECORDED ? NOT_RECORDED
                                             : divide_up(point->latency_ps, PS_PER_NS);
}

static bool has_counter(const struct calibrated *result)
{
    return result->swept && result->counter.evidence != EVIDENCE_NONE;
}

static void warn_of_calibration(const struct calibrated *result)
{
    const struct calibration *calibration = &result->board.calibration;

    if (calibration->disturbed)
        log_warning("other work had the CPUs during the sweep, so the latency may be too low; "
                    "calibrate on an idle machine");
    if (calibration->fit_error_ppm > LARGE_FIT_ERROR_PPM)
        log_warning("a fit error of %s is large, and plans set that much of DRAM aside; calibrate "
                    "again on an idle machine with fixed clocks",
                    percent(calibration->fit_error_ppm).text);
    if (calibration->quick)
        log_note("a quick sweep is for trying things out; leave out --quick before you rely on it");
    if (result->fit.contention_latency_ns == NOT_RECORDED)
        log_warning("the latency of contention takes two CPUs to measure, so the board has %s",
                    result->board.contention_latency_ns ? "its earlier figure" : "none");
}

static bool print_check(const struct calibrated *result, FILE *out, struct rtfit_error *error)
{
    struct table table = {.alignment = "lrr"};

    if (!has_counter(result)) {
        fputs("Counter: none was checked; the traffic is what the load is known to make\n", out);
        return true;
    }
    print_evidence(&result->counter, out);
    table_headings(&table, "pattern|reads seen|writes seen");
    for (enum load_pattern pattern = LOAD_READ; pattern < LOAD_PATTERNS; pattern++) {
        table_cell(&table, "%s", load_pattern_name(pattern));
        for (enum channel channel = READS; channel < CHANNELS; channel++)
            table_cell(&table, "%s", percent(result->check.seen_ppm[pattern][channel]).text);
    }
    return table_print(&table, out, error);
}

static void add_point(struct table *table, const char *name, const struct load_point *point,
                      bool is_knee)
{
    table_cell(table, "%s", name);
    for (enum channel channel = READS; channel < CHANNELS; channel++)
        table_cell(table, "%s", format_bandwidth(point->bytes_per_s[channel]).text);
    table_cell(table, "%s", percent(point->kept_up_ppm).text);
    table_cell(table, "%s",
               point->latency_ps == NOT_RECORDED ? "" : format_duration(latency_ns(point)).text);
    table_cell(table, "%s", percent(point->busy_ppm).text);
    table_cell(table, "%s", is_knee ? "knee" : "");
}

static bool print_sweep(const struct calibrated *result, FILE *out, struct rtfit_error *error)
{
    const struct load_sweep *sweep = &result->sweep;
    struct table table = {.alignment = "lrrrrrl"};

    fputs("Sweep:\n", out);
    table_headings(&table, "pattern|reads|writes|kept up|latency");
    table_cell(&table, "%s", sweep->idle.busy_ppm == NOT_RECORDED ? "" : "busy");
    table_cell(&table, "%s", "");
    add_point(&table, "idle", &sweep->idle, false);
    for (size_t i = 0; i < sweep->curve_count; i++) {
        for (size_t j = 0; j < sweep->curves[i].count; j++)
            add_point(&table, j == 0 ? load_pattern_name(sweep_patterns[i]) : "",
                      &sweep->curves[i].points[j], j == result->fit.knees[i]);
    }
    return table_print(&table, out, error);
}

static const char *method_words(enum calibration_method method)
{
    return method == CALIBRATION_BUSY_CYCLES ? "from busy cycles" : "from throughput and latency";
}

static uint64_t contention_ns(const struct calibrated *result)
{
    return result->swept ? result->fit.contention_latency_ns : result->board.contention_latency_ns;
}

static uint64_t overhead_ns(const struct board *board)
{
    return board->has_overhead ? board->overhead.time_ns : NOT_RECORDED;
}

static void print_model(const struct calibrated *result, FILE *out)
{
    const struct board *board = &result->board;
    const struct calibration *calibration = &board->calibration;
    char text[512];

    snprintf(text, sizeof(text),
             "%s of reads or %s of writes fill DRAM, from a base of %s (%s, %s; fit error %s)",
             format_bandwidth(board->cpu.fills_bytes_per_s[READS]).text,
             format_bandwidth(board->cpu.fills_bytes_per_s[WRITES]).text,
             percent(board->cpu.base_ppm).text, evidence_name(calibration->evidence),
             method_words(calibration->method), percent(calibration->fit_error_ppm).text);
    print_paragraph("Model:   ", text, out);
    snprintf(text, sizeof(text),
             calibration->saturated
                 ? "%s, the last load before the knee. The highest tested was %s."
                 : "%s. DRAM could not be saturated with every pattern, so for those the highest "
                   "load tested is the limit. The highest of all was %s.",
             percent(board->saturation_ppm).text,
             format_bandwidth(calibration->highest_bytes_per_s).text);
    print_paragraph("Limit:   ", text, out);
    fprintf(out, "Costs:   contention %s a read, the regulator %s a period\n",
            format_duration(contention_ns(result)).text, format_duration(overhead_ns(board)).text);
}

static void print_accelerator(const struct calibrated *result, FILE *out)
{
    const struct accelerator_result *measured = &result->measured;

    fputs("Device:  ", out);
    print_printable(result->accelerator->name, out);
    fprintf(out, " fills DRAM at %s",
            format_bandwidth(result->accelerator->dram.fills_bytes_per_s[READS]).text);
    if (measured->method == CALIBRATION_ENTERED)
        fputs(" (entered)\n", out);
    else
        fprintf(out, " (it ran at %s; %s)\n", format_bandwidth(measured->bytes_per_s).text,
                measured->method == CALIBRATION_BUSY_CYCLES ? "from busy cycles"
                                                            : "from what the CPUs lost");
}

static bool print_text(const struct calibrated *result, const char *path, FILE *out,
                       struct rtfit_error *error)
{
    if (result->swept && !print_check(result, out, error))
        return false;
    if (!path)
        return true;
    if (result->swept && !print_sweep(result, out, error))
        return false;
    if (result->swept)
        print_model(result, out);
    if (result->accelerator)
        print_accelerator(result, out);
    fputs("Wrote:   ", out);
    print_printable(path, out);
    fputc('\n', out);
    return true;
}

static json_t *json_share(uint64_t ppm)
{
    return ppm == NOT_RECORDED ? json_null() : json_real((double)ppm / WHOLE_PPM);
}

static json_t *json_check(const struct calibrated *result)
{
    if (!has_counter(result))
        return json_null();
    json_t *patterns = json_array();

    for (enum load_pattern pattern = LOAD_READ; pattern < LOAD_PATTERNS; pattern++)
        patterns = json_with(
            patterns,
            json_pack("{s:s s:o s:o}", "pattern", load_pattern_name(pattern), "reads_seen",
                      json_share(result->check.seen_ppm[pattern][READS]), "writes_seen",
                      json_share(result->check.seen_ppm[pattern][WRITES])));
    return json_with_evidence(
        json_pack("{s:b s:o}", "holds", !result->counter_is_blind, "patterns", patterns),
        &result->counter);
}

static json_t *json_point(const char *name, const struct load_point *point, bool past_knee)
{
    return json_pack("{s:s s:o s:o s:o s:o s:o s:b}", "pattern", name, "read_bytes_per_s",
                     json_quantity(point->bytes_per_s[READS]), "write_bytes_per_s",
                     json_quantity(point->bytes_per_s[WRITES]), "kept_up",
                     json_share(point->kept_up_ppm), "latency_ns", json_quantity(latency_ns(point)),
                     "busy", json_share(point->busy_ppm), "past_knee", past_knee);
}

static json_t *json_cpus(const struct calibrated *result)
{
    const struct board *board = &result->board;
    const struct calibration *calibration = &board->calibration;
    const struct load_sweep *sweep = &result->sweep;

    if (!result->swept || result->counter_is_blind)
        return json_null();
    json_t *points = json_with(json_array(), json_point("idle", &sweep->idle, false));

    for (size_t i = 0; i < sweep->curve_count; i++) {
        for (size_t j = 0; j < sweep->curves[i].count; j++)
            points = json_with(points,
                               json_point(load_pattern_name(sweep_patterns[i]),
                                          &sweep->curves[i].points[j], j >= result->fit.knees[i]));
    }
    return json_pack("{s:s s:s s:o s:o s:o s:o s:o s:b s:b s:b s:o s:o s:o s:o}", "evidence",
                     evidence_name(calibration->evidence), "method",
                     calibration_method_names[calibration->method], "read_fill_bytes_per_s",
                     json_quantity(board->cpu.fills_bytes_per_s[READS]), "write_fill_bytes_per_s",
                     json_quantity(board->cpu.fills_bytes_per_s[WRITES]), "base_utilization",
                     json_share(board->cpu.base_ppm), "fit_error",
                     json_share(calibration->fit_error_ppm), "saturation",
                     json_share(board->saturation_ppm), "saturated", calibration->saturated,
                     "quick", calibration->quick, "disturbed", calibration->disturbed,
                     "highest_bytes_per_s", json_quantity(calibration->highest_bytes_per_s),
                     "contention_latency_ns", json_quantity(contention_ns(result)),
                     "regulator_time_ns", json_quantity(overhead_ns(board)), "points", points);
}

static json_t *json_accelerator(const struct calibrated *result)
{
    const struct accelerator_result *measured = &result->measured;

    if (!result->accelerator)
        return json_null();
    return json_pack(
        "{s:o s:s s:o s:o}", "name", json_text(result->accelerator->name), "method",
        calibration_method_names[measured->method], "fill_bytes_per_s",
        json_quantity(result->accelerator->dram.fills_bytes_per_s[READS]), "achieved_bytes_per_s",
        json_quantity(measured->method == CALIBRATION_ENTERED ? NOT_RECORDED
                                                              : measured->bytes_per_s));
}

bool report_calibration(const struct calibrated *result, const char *path, bool as_json, FILE *out,
                        struct rtfit_error *error)
{
    if (path && result->swept)
        warn_of_calibration(result);
    if (!as_json)
        return print_text(result, path, out, error);
    return json_print(json_pack("{s:o s:o s:o s:o}", "file", json_text(path), "counter",
                                json_check(result), "cpu", json_cpus(result), "accelerator",
                                json_accelerator(result)),
                      out, error);
}
