/* The result of `doctor`. */
#ifndef REPORT_DOCTOR_H
#define REPORT_DOCTOR_H

#include <stdio.h>

#include "target/doctor.h"

bool report_findings(const struct finding findings[DOCTOR_CHECKS], bool as_json, FILE *out,
                     struct rtfit_error *error);

#endif
