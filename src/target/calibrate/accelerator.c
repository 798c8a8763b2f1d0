#include "target/calibrate/accelerator.h"

#include "base/log.h"
#include "base/units.h"
#include "target/calibrate/rig.h"
#include "target/interrupt.h"
#include "target/program.h"

#define IDLE_NS (100 * NS_PER_MS)
#define MIN_RUN_NS (100 * NS_PER_MS)

static bool run_command(const struct accelerator_trial *trial, struct rtfit_error *error)
{
    struct invocation invocation = {trial->command, trial->cpus, OUTPUT_DISCARDED, true};
    struct program program = {0};
    struct launch launch;
    bool ok = launch_init(&launch, &invocation, NULL, error) &&
              program_prepare(&launch, &program, error) && program_run_to_end(&program, error) &&
              (!interrupt_signal() || FAIL(error, "interrupted; nothing was written")) &&
              program_check_started(&program, error) &&
              check_exit_status(program.name, program.report->wait_status, error);

    program_close(&program);
    launch_release(&launch);
    return ok;
}

static bool measure_beside(const struct accelerator_trial *trial, uint64_t bytes,
                           const struct dram_model *cpu, struct accelerator_result *result,
                           struct rtfit_error *error)
{
    struct gauge clock = {0};
    struct step_result beside;
    struct rig rig;
    bool ok = rig_open(&rig, trial->cpus, trial->buffer_bytes, &clock, error);

    if (ok) {
        ok = rig_start(&rig, &(struct step){LOAD_READ, rig.loaders.count}, &beside, error) &&
             run_command(trial, error);
        ok = rig_stop(&rig, ok, &beside, error);
    }
    rig_close(&rig);
    if (!ok)
        return false;
    result->method = CALIBRATION_KNEE;
    result->bytes_per_s = scale_u64(bytes, NS_PER_S, beside.counted.time_ns);
    result->fills_bytes_per_s = fill_rate_beside(
        result->bytes_per_s, scale_u64(beside.known_bytes[READS], NS_PER_S, beside.counted.time_ns),
        cpu);
    return true;
}

/* After a run to warm up, in which a runtime compiles its kernels. */
static bool measure_alone(const struct accelerator_trial *trial, struct gauge_reading *idle,
                          struct gauge_reading *alone, struct rtfit_error *error)
{
    struct gauge gauge = {0};
    bool ok = gauge_open(&gauge, &trial->gauge, trial->cpus, error) &&
              (!gauge.traffic.kind || gauge.traffic.system_wide ||
               FAIL(error, "%s counts only the CPUs; name a DDR counter, or give --traffic",
                    gauge.traffic.source.read_event)) &&
              run_command(trial, error) && gauge_read(&gauge, idle, error) &&
              gauge_wait(IDLE_NS, error) && gauge_read_since(&gauge, idle, error) &&
              gauge_read(&gauge, alone, error) && run_command(trial, error) &&
              gauge_read_since(&gauge, alone, error);

    gauge_close(&gauge);
    return ok;
}

bool accelerator_measure(const struct accelerator_trial *trial, const struct dram_model *cpu,
                         struct accelerator_result *result, struct rtfit_error *error)
{
    struct gauge_reading idle;
    struct gauge_reading alone;

    log_progress("running %s", trial->command[0]);
    if (!measure_alone(trial, &idle, &alone, error))
        return false;
    uint64_t bytes =
        trial->traffic_bytes ? trial->traffic_bytes : alone.bytes[READS] + alone.bytes[WRITES];

    if (alone.time_ns < MIN_RUN_NS)
        return FAIL(error, "%s ran for %s, which is too short to measure; make it last a second",
                    trial->command[0], format_duration(alone.time_ns).text);
    if (bytes == 0)
        return FAIL(error, "%s counted none of the command's traffic; check its master's id",
                    trial->gauge.traffic.event);
    if (gauge_busy_ppm(&alone) == NOT_RECORDED || gauge_busy_ppm(&idle) == NOT_RECORDED)
        return measure_beside(trial, bytes, cpu, result, error);
    result->method = CALIBRATION_BUSY_CYCLES;
    result->bytes_per_s = scale_u64(bytes, NS_PER_S, alone.time_ns);
    return fill_rate_from_busy(result->bytes_per_s, gauge_busy_ppm(&alone), gauge_busy_ppm(&idle),
                               &result->fills_bytes_per_s, error);
}
