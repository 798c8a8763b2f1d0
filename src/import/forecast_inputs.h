/* From the files and the board that a user names to the workload of a forecast. */
#ifndef IMPORT_FORECAST_INPUTS_H
#define IMPORT_FORECAST_INPUTS_H

#include "bandwidth/forecast.h"
#include "import/import.h"

struct forecast_settings {
    struct forecast_request request;
    struct import_options import;
    const char *board_path;
    bool whole_runs;
};

struct forecast_settings forecast_defaults(void);

/* A recording knows its events, so an option that disagrees must not pass as if it applied. */
bool check_options_apply(const struct recording *recording, const struct import_options *options,
                         struct rtfit_error *error);

/* Loads the board and the files. `first`, where given, is left open for the caller to close. */
bool load_forecast_inputs(struct forecast_settings *settings, char *const *paths, size_t path_count,
                          struct workload *workload, struct recording **first,
                          struct rtfit_error *error);

/* Its steps for one file, for callers that open the files themselves. */
void warn_if_repeated(char *const *paths, size_t index);
bool add_forecast_input(const struct import_options *options, struct recording *recording,
                        const struct recording *first, struct workload *workload,
                        struct rtfit_error *error);

#endif
