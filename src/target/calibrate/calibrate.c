#include "target/calibrate/calibrate.h"

#include <string.h>
#include <sys/sysinfo.h>

#include "base/log.h"
#include "base/text.h"
#include "target/calibrate/board_output.h"
#include "target/machine.h"
#include "target/regulator/overhead.h"

/* A measured figure has no more digits than it deserves, and is rounded to the safe side. */
#define SHARE_STEP_PPM 1000

static uint64_t rounded_rate(uint64_t rate)
{
    uint64_t step = rate >= UINT64_C(100) << 20 ? UINT64_C(1) << 20 : 1;

    return max_u64(rate - rate % step, 1);
}

static uint64_t rounded_up_share(uint64_t ppm)
{
    return divide_up(ppm, SHARE_STEP_PPM) * SHARE_STEP_PPM;
}

static void take_fit(const struct dram_fit *fit, struct board *board)
{
    for (enum channel channel = READS; channel < CHANNELS; channel++)
        board->cpu.fills_bytes_per_s[channel] = rounded_rate(fit->model.fills_bytes_per_s[channel]);
    board->cpu.base_ppm = rounded_up_share(fit->model.base_ppm);
    board->saturation_ppm = max_u64(fit->saturation_ppm / SHARE_STEP_PPM * SHARE_STEP_PPM, 1);
    board->calibration = fit->calibration;
    board->calibration.fit_error_ppm = rounded_up_share(fit->calibration.fit_error_ppm);
    board->calibration.highest_bytes_per_s = rounded_rate(fit->calibration.highest_bytes_per_s);
    board->cpu_count = max_u64(board->cpu_count, (uint64_t)get_nprocs_conf());
    if (fit->contention_latency_ns != NOT_RECORDED)
        board->contention_latency_ns = fit->contention_latency_ns;
}

/* With the board's own counter where it can regulate, since its alarm is a part of the cost. */
static bool take_overhead(const struct counter *checked, int cpu, struct board *board,
                          struct rtfit_error *error)
{
    struct counter counter = *checked;
    struct placement placement;
    enum regulator_method method;
    uint64_t time_ns;

    if (!counter.kind || counter.system_wide) {
        counter = (struct counter){0};
        load_counter_init(&counter);
    }
    cpu_set_t only = cpus_only(cpu);

    if (!placement_choose(cpus_format(&only).text, true, &placement, error) ||
        !measure_overhead(&counter, &placement, &method, &time_ns, error))
        return false;
    if (time_ns == NOT_RECORDED) {
        log_warning("the CPU was too busy to measure the regulator's overhead");
        return true;
    }
    if (method == METHOD_SIGNALS)
        log_warning("the regulator's overhead is that of signals; calibrate with the privilege "
                    "that will enforce the budgets");
    board->has_overhead = true;
    board->overhead.time_ns = divide_up(time_ns, NS_PER_US) * NS_PER_US;
    return true;
}

static bool check_and_sweep(const struct calibrate_request *request, const cpu_set_t *cpus,
                            struct gauge *gauge, struct calibrated *result, bool *disturbed,
                            struct rtfit_error *error)
{
    struct rig rig = {0};
    bool ok = gauge_open(gauge, &request->gauge, cpus, error) &&
              rig_open(&rig, cpus, request->buffer_bytes, gauge, error) &&
              counter_check_run(&rig, request->quick, &result->check, error);

    result->counter = gauge->traffic.source;
    result->counter_is_blind = ok && !counter_check_judge(&result->check, &result->counter, error);
    ok = ok && !result->counter_is_blind &&
         sweep_run(&rig, request->quick, &result->sweep, disturbed, error);
    rig_close(&rig);
    gauge_close(gauge);
    return ok;
}

/* A sweep that stays in the cache stands in for DRAM's as poorly as any other proxy. */
static enum evidence evidence_of(const struct calibrate_request *request, int cpu,
                                 const struct traffic_source *counter)
{
    if (request->buffer_bytes && load_warn_if_cached(request->buffer_bytes, cpu))
        return EVIDENCE_PROXY;
    return counter->evidence == EVIDENCE_NONE ? EVIDENCE_MODELLED : counter->evidence;
}

static bool calibrate_cpus(const struct calibrate_request *request, const cpu_set_t *cpus,
                           struct calibrated *result, struct rtfit_error *error)
{
    struct board *board = &result->board;
    int cpu = cpus_next(cpus, -1);
    struct gauge gauge = {0};
    bool disturbed;

    result->swept = true;
    if (!check_and_sweep(request, cpus, &gauge, result, &disturbed, error) ||
        !dram_fit_make(&result->sweep, &result->fit, error))
        return false;
    take_fit(&result->fit, board);
    board->calibration.evidence = evidence_of(request, cpu, &result->counter);
    board->calibration.quick = request->quick;
    board->calibration.disturbed = disturbed;
    return take_overhead(&gauge.traffic, cpu, board, error) && board_take_machine(board, error);
}

static bool check_request(const struct accelerator_request *request, struct rtfit_error *error)
{
    bool measures = request->traffic_bytes || request->event || request->write_event;
    char path[PATH_MAX];

    if (!request->name)
        return !(measures || request->command || request->fills_bytes_per_s || request->control) ||
               FAIL(error, "a command, and the options for one accelerator, need its name; add "
                           "--accelerator NAME");
    if (request->fills_bytes_per_s ? request->command || measures : !request->command)
        return FAIL(error, "--accelerator needs either --fills-dram-at, or after -- a command "
                           "that keeps it busy");
    if (request->command && !request->traffic_bytes == !request->event)
        return FAIL(error, "give either the command's --traffic, or the DDR counter that sees it "
                           "with --accelerator-event");
    return !request->command || find_executable(request->command[0], path, error);
}

/* All but its fill rate, so that a mistake is found before anything is measured. */
static bool describe_accelerator(const struct accelerator_request *request, struct board *board,
                                 struct board_accelerator **described, struct rtfit_error *error)
{
    if (!board_add_accelerator(board, request->name, described, error))
        return FAIL_AT(error, "--accelerator");
    struct board_accelerator *accelerator = *described;

    if (request->control != CONTROL_NONE)
        accelerator->control = request->control;
    if (request->control == CONTROL_QOS) {
        accelerator->qos.clock_hz = request->qos.clock_hz;
        accelerator->qos.transfer_bytes = request->qos.transfer_bytes;
    }
    if (accelerator->control == CONTROL_QOS &&
        !(accelerator->qos.clock_hz && accelerator->qos.transfer_bytes))
        return FAIL(error,
                    "%s has a QoS regulator; give its clock and the size of a transfer, like "
                    "--qos 500MHz,128B",
                    request->name);
    return true;
}

static bool calibrate_accelerator(const struct calibrate_request *request, const cpu_set_t *cpus,
                                  struct board_accelerator *accelerator, struct calibrated *result,
                                  struct rtfit_error *error)
{
    const struct accelerator_request *asked = &request->accelerator;
    struct accelerator_trial trial = {asked->command, asked->traffic_bytes, request->gauge, cpus,
                                      request->buffer_bytes};
    uint64_t fills = asked->fills_bytes_per_s;

    /* The CPUs' counter stays only for the busy cycles that it may have. */
    if (asked->event || !is_ddr_event(request->gauge.traffic.event))
        trial.gauge.traffic =
            (struct counter_options){asked->event ? asked->event : "none", asked->write_event};
    if (asked->command) {
        if (!accelerator_measure(&trial, &result->board.cpu, &result->measured, error))
            return false;
        fills = rounded_rate(result->measured.fills_bytes_per_s);
    }
    accelerator->dram.fills_bytes_per_s[READS] = fills;
    accelerator->dram.fills_bytes_per_s[WRITES] = fills;
    result->accelerator = accelerator;
    return true;
}

static bool choose_cpus(const char *list, cpu_set_t *cpus, struct rtfit_error *error)
{
    cpu_set_t online = cpus_online();

    if (list ? !cpus_parse(list, cpus, error) : sched_getaffinity(0, sizeof(*cpus), cpus) != 0)
        return list ? FAIL_AT(error, "--cpu") : FAIL_ERRNO(error, "cannot find out the CPUs");
    if (!list && CPU_COUNT(cpus) < CPU_COUNT(&online))
        log_note("rtfit may use only CPU %s of %s; --cpu names others, such as isolated ones",
                 cpus_format(cpus).text, cpus_format(&online).text);
    return true;
}

/* Figures of two machines, or of two clock settings, must not end up in one file unremarked. */
static bool check_same_machine(const struct board *board, bool sweeps, struct rtfit_error *error)
{
    if (board_check_this_machine(board, error))
        return true;
    for (size_t i = 0; sweeps && i < board->accelerator_count; i++) {
        if (board->accelerators[i].dram.fills_bytes_per_s[READS] > 0)
            log_warning("%s keeps its figures from another board or clock setting; calibrate it "
                        "again",
                        board->accelerators[i].name);
    }
    return sweeps;
}

bool calibrate(const struct calibrate_request *request, struct calibrated *result,
               struct rtfit_error *error)
{
    const struct accelerator_request *asked = &request->accelerator;
    struct board_accelerator *accelerator = NULL;
    struct board *board = &result->board;
    struct rtfit_error ignored;
    cpu_set_t cpus;

    memset(result, 0, sizeof(*result));
    if (!check_request(asked, error) || !choose_cpus(request->cpus, &cpus, error) ||
        !board_output_begin(request->output_path, request->base, board, error) ||
        (asked->name && !describe_accelerator(asked, board, &accelerator, error)))
        return false;
    bool sweeps = !accelerator || request->quick || !board_check_calibrated(board, NULL, &ignored);

    return (!(sweeps || asked->command) || check_same_machine(board, sweeps, error)) &&
           (!sweeps || calibrate_cpus(request, &cpus, result, error)) &&
           (!accelerator || calibrate_accelerator(request, &cpus, accelerator, result, error)) &&
           board_output_save(request->output_path, board, error);
}
