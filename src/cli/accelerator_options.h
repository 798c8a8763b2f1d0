/* The options on accelerators that `predict` has, as rows for its table. */
#ifndef CLI_ACCELERATOR_OPTIONS_H
#define CLI_ACCELERATOR_OPTIONS_H

#include "bandwidth/accelerator_forecast.h"
#include "cli/traffic_options.h"

option_parser option_qos;           /* struct limiter */
option_parser option_qos_registers; /* struct qos_channel */

/* clang-format off */

/* For settings with a `struct accelerator_request accelerator`. */
#define ACCELERATOR_OPTIONS(settings)                                                              \
    {"accelerator", 0, "NAME", option_text, offsetof(settings, accelerator.name),                  \
     "predict under the limit of this accelerator of the board's"},                                \
    {"qos", 0, "CLOCK,TRANSFER", option_qos, offsetof(settings, accelerator.qos),                  \
     "or under ARM QoS, like 500MHz,128B"},                                                        \
    {"gate", 0, NULL, option_flag, offsetof(settings, accelerator.gate),                           \
     "or under a launch gate"},                                                                    \
    {"accelerator-budget", 0, "BANDWIDTH", option_budgets, offsetof(settings, accelerator.budgets),\
     "its reads and writes together; may be repeated"},                                            \
    {"qos-reads", 0, "RATE,BURST,PEAK", option_qos_registers,                                      \
     offsetof(settings, accelerator.registers[READS]), "the read channel's registers instead"},    \
    {"qos-writes", 0, "RATE,BURST,PEAK", option_qos_registers,                                     \
     offsetof(settings, accelerator.registers[WRITES]), "and the write channel's"},                \
    {"gate-latency", 0, "TIME", option_duration, offsetof(settings, accelerator.gate_latency_ns),  \
     "what a gate adds to each command (default 200us)"}

/* clang-format on */

#endif
