/* The result of `verify`: one verification for each of the forecast's predictions. */
#ifndef REPORT_VERIFY_H
#define REPORT_VERIFY_H

#include <stdio.h>

#include "bandwidth/forecast.h"
#include "target/verifier.h"

struct verify_result {
    const struct forecast *forecast;
    enum regulator_method method;
    struct verification verifications[MAX_BUDGETS];
};

/* How many runs took longer than their bound. */
uint64_t verify_violations(const struct verify_result *result);

bool report_verification(const struct verify_result *result, bool as_json, FILE *out,
                         struct rtfit_error *error);

#endif
