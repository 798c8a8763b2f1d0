/* What `rtfit probe` found, and how well the model that it wrote to `path` did in its test. */
#ifndef REPORT_PROBE_H
#define REPORT_PROBE_H

#include <stdio.h>

#include "memory/infer/infer.h"

void probe_print_text(const struct inference *inference, const char *path, FILE *out);
bool probe_print_json(const struct inference *inference, const char *path, FILE *out,
                      struct rtfit_error *error);

#endif
