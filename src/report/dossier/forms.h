/* The forms that a dossier is rendered in. docs/report.md describes each. */
#ifndef REPORT_DOSSIER_FORMS_H
#define REPORT_DOSSIER_FORMS_H

#include <stdio.h>

#include "report/dossier/dossier.h"

typedef bool dossier_form(const struct dossier *dossier, FILE *out, struct rtfit_error *error);

/* The requirements and the verdict, for a terminal. */
dossier_form dossier_print_text;
dossier_form dossier_print_json;
dossier_form dossier_print_junit;
dossier_form dossier_print_csv;
/* The JSON trace format that Perfetto opens. */
dossier_form dossier_print_trace;
dossier_form dossier_print_page;

#endif
