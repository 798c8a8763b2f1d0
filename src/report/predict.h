/* The result of `predict`, and the part of it that `verify` shows too. */
#ifndef REPORT_PREDICT_H
#define REPORT_PREDICT_H

#include "bandwidth/forecast.h"
#include "report/json.h"

bool report_forecast(const struct forecast *forecast, bool as_json, FILE *out,
                     struct rtfit_error *error);

/* Logs what makes the figures loose or doubtful. */
void warn_of_forecast(const struct forecast *forecast);
/* The lines on the runs, the evidence and the terms. */
void print_forecast_heading(const struct forecast *forecast, FILE *out);
/* The verdict as sentences, which are empty where there is no deadline. */
struct rtfit_error describe_verdict(const struct forecast *forecast);
json_t *json_forecast(const struct forecast *forecast);

/* Parts of those, which a forecast for an accelerator has too. */
void warn_of_cpu_terms(const struct forecast *forecast);
void warn_of_spread(const struct forecast *forecast);
void print_margin(const struct forecast *forecast, FILE *out);
/* Empty where there is no deadline. `unlimited` says what unlimited_ns is the figure of. */
struct rtfit_error verdict_in_words(const struct forecast *forecast, const char *smallest,
                                    const char *unlimited);

#endif
