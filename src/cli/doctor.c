#include "report/doctor.h"
#include "base/log.h"
#include "cli/commands.h"
#include "cli/option_types.h"

static const struct command_option options[] = {
    {"json", 0, NULL, option_flag, 0, "print one JSON object"},
    {0},
};

static int doctor(const struct command *command, int argc, char **argv)
{
    struct finding findings[DOCTOR_CHECKS];
    struct operands operands;
    struct rtfit_error error;
    bool json = false;

    if (!command_parse(command, argc, argv, &json, &operands, &error) ||
        !(operands.count == 0 ||
          FAIL(&error, "it takes no operand, and got '%s'", operands.items[0])))
        return command_failed(command, &error);
    /* What the checks would warn of is in the findings. */
    log_set_sink(NULL);
    doctor_examine(findings);
    return report_findings(findings, json, stdout, &error) ? STATUS_HOLDS
                                                           : command_failed(command, &error);
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "Show what this machine offers, and the remedy for what it lacks",
    .usage = "[--json]",
    .example = "rtfit doctor",
    .details = "Tries each thing that recording and enforcing rely on, such as counters, real-time "
               "priority and drivers. It changes nothing.",
    .manual = "record.md",
    .options = options,
    .run = doctor,
};
