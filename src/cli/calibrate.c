#include "report/calibrate.h"

#include "base/text.h"
#include "cli/commands.h"
#include "cli/option_types.h"
#include "target/interrupt.h"

#define AT(member) offsetof(struct settings, request.member)

struct settings {
    struct calibrate_request request;
    bool json;
};

static bool set_control(struct accelerator_request *request, enum board_control control,
                        struct rtfit_error *error)
{
    bool differs = request->control != CONTROL_NONE && request->control != control;

    request->control = control;
    return !differs || FAIL(error, "an accelerator has one of --gate and --qos");
}

static bool option_gate(const char *text, void *request, struct rtfit_error *error)
{
    if (yaml_same_word(text, "cuda"))
        return set_control(request, CONTROL_CUDA_GATE, error);
    return yaml_same_word(text, "opencl") ? set_control(request, CONTROL_OPENCL_GATE, error)
                                          : FAIL(error, "'%s' is neither cuda nor opencl", text);
}

static bool option_qos(const char *text, void *field, struct rtfit_error *error)
{
    struct accelerator_request *request = field;
    char copy[128];
    char *cells[2];

    text_copy(copy, sizeof(copy), text);
    if (text_split_cells(copy, ',', cells, COUNT_OF(cells)) != COUNT_OF(cells))
        return FAIL(error, "'%s' is not a clock and a size; write it like 500MHz,128B", text);
    return option_frequency(cells[0], &request->qos.clock_hz, error) &&
           option_bytes(cells[1], &request->qos.transfer_bytes, error) &&
           set_control(request, CONTROL_QOS, error);
}

static const struct command_option options[] = {
    {"output", 'o', "FILE", option_text, AT(output_path), "the board file (default board.yaml)"},
    {"board", 0, "BOARD", option_text, AT(base),
     "a shipped board or a file to start from (default: the output)", "s32v234 zynqmp"},
    {"quick", 0, NULL, option_flag, AT(quick), "a coarse sweep of two seconds, for trying it out"},
    {"cpu", 0, "LIST", option_text, AT(cpus), "the CPUs that make traffic (default: all)"},
    {"size", 0, "SIZE", option_bytes, AT(buffer_bytes),
     "each CPU's buffer (default: four times the last-level cache)"},
    {"event", 0, "EVENT", option_text, AT(gauge.traffic.event),
     "the counter to check, or none (default: the PMU's, if any)"},
    {"write-event", 0, "EVENT", option_text, AT(gauge.traffic.write_event),
     "the perf event that counts writes"},
    {"event-size", 0, "SIZE", option_bytes, AT(gauge.traffic.event_bytes),
     "the traffic that one event stands for (default 64B)"},
    {"busy-event", 0, "EVENT", option_text, AT(gauge.busy_event),
     "the perf event of the DRAM controller's busy cycles"},
    {"cycles-event", 0, "EVENT", option_text, AT(gauge.cycles_event), "and that of all its cycles"},
    {"accelerator", 0, "NAME", option_text, AT(accelerator.name), "add or calibrate this one"},
    {"fills-dram-at", 0, "BANDWIDTH", option_bandwidth, AT(accelerator.fills_bytes_per_s),
     "enter its figure, instead of measuring a command"},
    {"traffic", 0, "SIZE", option_bytes, AT(accelerator.traffic_bytes),
     "what it reads and writes in one run of the command"},
    {"accelerator-event", 0, "EVENT", option_text, AT(accelerator.event),
     "or the DDR counter that sees its traffic"},
    {"accelerator-write-event", 0, "EVENT", option_text, AT(accelerator.write_event),
     "and the perf event that sees its writes"},
    {"gate", 0, "API", option_gate, AT(accelerator), "it is limited by gating cuda or opencl",
     "cuda opencl"},
    {"qos", 0, "CLOCK,SIZE", option_qos, AT(accelerator),
     "or by a QoS regulator with this clock and transfer"},
    {"json", 0, NULL, option_flag, offsetof(struct settings, json), "print one JSON object"},
    {0},
};

static int run(const struct command *command, int argc, char **argv)
{
    static struct calibrated result;
    struct settings settings = {.request.output_path = "board.yaml"};
    struct operands operands;
    struct rtfit_error error;
    struct rtfit_error later;
    bool ok = command_parse(command, argc, argv, &settings, &operands, &error) &&
              (operands.count == 0 ||
               FAIL(&error,
                    "'%s' is no option; name the board file with -o, and put a command "
                    "after --",
                    operands.items[0]));

    settings.request.accelerator.command = ok ? operands.program : NULL;
    if (ok && interrupts_catch(&error) && calibrate(&settings.request, &result, &error) &&
        report_calibration(&result, settings.request.output_path, settings.json, stdout, &error))
        return STATUS_HOLDS;
    if (result.counter_is_blind)
        report_calibration(&result, NULL, settings.json, stdout, &later);
    int status = command_failed(command, &error);

    if (interrupt_signal())
        return STATUS_SIGNALLED + interrupt_signal();
    return result.counter_is_blind ? STATUS_VIOLATED : status;
}

const struct command calibrate_command = {
    .name = "calibrate",
    .summary = "Measure this board's DRAM, and write its board file",
    .usage = "[-o FILE] [--quick] [OPTION]... [--accelerator NAME [-- COMMAND...]]",
    .details = "It checks that the counters see known traffic, then sweeps that traffic over all "
               "CPUs for about 40 seconds. Keep the machine idle, with the clocks that the "
               "product will have. The status is 1 if the counter misses the traffic.",
    .manual = "calibrate.md",
    .example = "rtfit calibrate -o my-board.yaml",
    .options = options,
    .takes_program = true,
    .run = run,
};
