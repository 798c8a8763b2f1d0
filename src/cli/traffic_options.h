/* The options that the commands on traffic share, as rows for their tables. */
#ifndef CLI_TRAFFIC_OPTIONS_H
#define CLI_TRAFFIC_OPTIONS_H

#include "cli/option_types.h"
#include "import/forecast_inputs.h"

option_parser option_basis;   /* enum basis */
option_parser option_budget;  /* struct budget */
option_parser option_budgets; /* struct budget_list */

/* clang-format off */

/* For settings with a `struct counter_options counter` and a `const char *cpus`. */
#define COUNTER_OPTIONS(settings)                                                                  \
    {"write-event", 0, "EVENT", option_text, offsetof(settings, counter.write_event),              \
     "the perf event that counts writes"},                                                         \
    {"event-size", 0, "SIZE", option_bytes, offsetof(settings, counter.event_bytes),               \
     "the traffic that one event stands for (default 64B)"},                                       \
    {"cache", 0, "SIZE,WAYS,LINE", option_text, offsetof(settings, counter.cache),                 \
     "the model's last-level cache (default 2MiB,16,64B)"},                                        \
    {"cpu", 0, "LIST", option_text, offsetof(settings, cpus),                                      \
     "the CPUs to run on, like 3 or 2-3 (default: the last)"}

/* For settings with a `struct forecast_settings forecast`. */
#define FORECAST_OPTIONS(settings)                                                                 \
    {"budget", 0, "BUDGET", option_budgets, offsetof(settings, forecast.request.budgets),          \
     "reads for each CPU, like 200MiB/s or 3000ev; may be repeated"},                              \
    {"write-budget", 0, "BUDGET", option_budget, offsetof(settings, forecast.request.write_budget),\
     "a second budget, for writes"},                                                               \
    {"period", 0, "TIME", option_duration, offsetof(settings, forecast.request.period_ns),         \
     "the regulation period (default 1ms)"},                                                       \
    {"margin", 0, "PERCENT", option_percent, offsetof(settings, forecast.request.margin_ppm),      \
     "bound's margin over worst run (default: the runs' spread)"},                                 \
    {"whole-runs", 0, NULL, option_flag, offsetof(settings, forecast.whole_runs),                  \
     "take each run of the program whole, and not job by job"},                                    \
    {"board", 0, "FILE", option_text, offsetof(settings, forecast.board_path),                     \
     "the regulator's overheads and the latency of contention"},                                   \
    {"event", 0, "EVENT", option_text, offsetof(settings, forecast.import.event),                  \
     "which event of a perf file is the reads"},                                                   \
    {"write-event", 0, "EVENT", option_text, offsetof(settings, forecast.import.write_event),      \
     "which is the writes"},                                                                       \
    {"event-size", 0, "SIZE", option_bytes, offsetof(settings, forecast.import.event_bytes),       \
     "the traffic of one count in a perf or E-WarP file"}

#define CLOCK_OPTION(settings)                                                                     \
    {"clock", 0, "RATE", option_frequency, offsetof(settings, forecast.import.clock_hz),           \
     "the rate of an E-WarP file's cpu_cycles, like 1GHz"}

/* Those two, and the rest of what predict is asked. */
#define PREDICT_OPTIONS(settings)                                                                  \
    {"deadline", 0, "TIME", option_duration, offsetof(settings, forecast.request.deadline_ns),     \
     "find the smallest budget that meets it; exit 1 if it is missed"},                            \
    {"basis", 0, "FIGURE", option_basis, offsetof(settings, forecast.request.basis),               \
     "what must meet the deadline: bound (default) or envelope", "bound envelope"},                \
    FORECAST_OPTIONS(settings),                                                                    \
    CLOCK_OPTION(settings)

/* clang-format on */

#endif
