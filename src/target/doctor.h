/* What this machine offers rtfit, found by trying it, and the remedy for what it lacks. */
#ifndef TARGET_DOCTOR_H
#define TARGET_DOCTOR_H

#include "base/error.h"

#define DOCTOR_CHECKS 15

struct finding {
    /* Stable, for programs: "pmu". */
    const char *id;
    const char *title;
    bool ok;
    char detail[1024];
    /* Empty where all is well, or nothing can be done. */
    char remedy[512];
};

void doctor_examine(struct finding findings[DOCTOR_CHECKS]);

#endif
