/* The result of `verify`: one verification for each of the forecast's predictions. */
#ifndef REPORT_VERIFY_H
#define REPORT_VERIFY_H

#include <stdio.h>

#include "bandwidth/forecast.h"
#include "report/json.h"
#include "target/verifier.h"

/* What marks the JSON of either form as a saved verification, and its format version. */
#define VERIFY_FORMAT_KEY "rtfit_verify"
#define VERIFY_FORMAT_VERSION 1

struct verify_result {
    const struct forecast *forecast;
    enum regulator_method method;
    struct verification verifications[MAX_BUDGETS];
};

/* How many runs took longer than their bound. */
uint64_t verify_violations(const struct verify_result *result);

bool print_verification(const struct verify_result *result, FILE *out, struct rtfit_error *error);
/* NULL where memory ran out. */
json_t *json_verification(const struct verify_result *result);

#endif
