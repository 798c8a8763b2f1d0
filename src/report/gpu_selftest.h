/* The result of `gpu selftest`. */
#ifndef REPORT_GPU_SELFTEST_H
#define REPORT_GPU_SELFTEST_H

#include "report/json.h"
#include "target/selftest/selftest.h"

void print_selftest(const struct selftest *selftest, FILE *out);
json_t *json_of_selftest(const struct selftest *selftest);

#endif
