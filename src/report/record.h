/* The result of `record`: the runs that a recording holds. */
#ifndef REPORT_RECORD_H
#define REPORT_RECORD_H

#include <stdio.h>

#include "recording/recording.h"

bool report_recording(struct recording *recording, bool as_json, FILE *out,
                      struct rtfit_error *error);

#endif
