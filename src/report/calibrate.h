/* What `calibrate` prints. */
#ifndef REPORT_CALIBRATE_H
#define REPORT_CALIBRATE_H

#include "target/calibrate/calibrate.h"

/* `path` is NULL where the counter was blind, and then there is only its check to tell of. */
bool report_calibration(const struct calibrated *result, const char *path, bool as_json, FILE *out,
                        struct rtfit_error *error);

#endif
