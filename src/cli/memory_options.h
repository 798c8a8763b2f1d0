/* The options that the commands on memory share, as rows for their tables. */
#ifndef CLI_MEMORY_OPTIONS_H
#define CLI_MEMORY_OPTIONS_H

#include "cli/option_types.h"
#include "memory/footprint.h"

/* clang-format off */

/* For settings with a `struct footprint_request footprint` and an option_list `allocators`. */
#define MODEL_OPTIONS(settings)                                                                    \
    {"allocator", 'a', "NAME|FILE", option_texts, offsetof(settings, allocators),                  \
     "tx2, cuda-desktop, pytorch or a model file; repeat it to compare",                           \
     "tx2 cuda-desktop pytorch"},                                                                  \
    {"context", 0, "SIZE", option_bytes_or_zero, offsetof(settings, footprint.context_bytes),      \
     "the cost of a driver's context, in place of the model's"}

/* Those, and the rest of what footprint is asked. */
#define FOOTPRINT_OPTIONS(settings)                                                                \
    MODEL_OPTIONS(settings),                                                                       \
    {"limit", 'l', "SIZE", option_bytes, offsetof(settings, footprint.limit.bytes),                \
     "exit 1 unless the total is shown to be within SIZE"},                                        \
    {"accept-missing", 0, NULL, option_flag, offsetof(settings, footprint.limit.accept_missing),   \
     "judge the limit on what was recorded, even if some is missing"},                             \
    {"startup", 0, "TIME", option_duration, offsetof(settings, footprint.startup_ns),              \
     "warn of allocations later than this (default: half of the run)"},                            \
    {"sites", 0, "COUNT", option_count, offsetof(settings, footprint.max_sites),                   \
     "how many call sites to list (default 5)"},                                                   \
    {"advice", 0, NULL, option_flag, offsetof(settings, footprint.always_advise),                  \
     "give advice however long the run"}

/* clang-format on */

#endif
