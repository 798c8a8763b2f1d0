#include "report/predict.h"
#include "api/result.h"
#include "base/units.h"
#include "import/forecast_inputs.h"

static bool read_request(const struct rtfit_predict_options *options,
                         struct forecast_request *request, struct rtfit_error *error)
{
    for (size_t i = 0; i < list_length(options->budgets); i++) {
        if (!budget_list_add(&request->budgets, options->budgets[i], error))
            return FAIL_AT(error, "budgets");
    }
    if (options->write_budget &&
        !budget_parse(options->write_budget, &request->write_budget, error))
        return FAIL_AT(error, "write_budget");
    if (options->basis && !basis_parse(options->basis, &request->basis, error))
        return FAIL_AT(error, "basis");
    if (options->margin && !parse_percent(options->margin, &request->margin_ppm, error))
        return FAIL_AT(error, "margin");
    if (options->period_ns)
        request->period_ns = options->period_ns;
    request->deadline_ns = options->deadline_ns;
    return true;
}

static bool predict(const char *const *files, const void *given, FILE *out, bool *holds,
                    struct rtfit_error *error)
{
    struct rtfit_predict_options options = {0};
    struct forecast_settings settings = forecast_defaults();
    struct workload workload = {0};
    struct forecast forecast;

    if (!copy_options(given, &options, sizeof(options), error) ||
        !read_request(&options, &settings.request, error))
        return false;
    settings.board_path = options.board;
    settings.import = (struct import_options){.event = options.event,
                                              .write_event = options.write_event,
                                              .clock_hz = options.clock_hz,
                                              .event_bytes = options.event_bytes};
    bool ok = load_forecast_inputs(&settings, (char *const *)files, list_length(files), &workload,
                                   NULL, error) &&
              forecast_make(&workload, &settings.request, &forecast, error) &&
              report_forecast(&forecast, true, out, error);

    *holds = ok && forecast_holds(&forecast);
    if (ok)
        warn_of_forecast(&forecast);
    workload_release(&workload);
    return ok;
}

bool rtfit_predict(const char *const *files, const struct rtfit_predict_options *options,
                   struct rtfit_result **result, struct rtfit_error *error)
{
    return result_make(predict, files, options, result, error);
}
