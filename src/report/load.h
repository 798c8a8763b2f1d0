/* What `load` prints. */
#ifndef REPORT_LOAD_H
#define REPORT_LOAD_H

#include <stdio.h>

#include "target/load/generator.h"

/* Of generators that have finished. */
bool report_load(const struct generators *generators, bool as_json, FILE *out,
                 struct rtfit_error *error);

#endif
