/* A recording may come from anyone, and SQLite runs what a file's schema says. */
#ifndef RECORDING_UNTRUSTED_H
#define RECORDING_UNTRUSTED_H

#include "recording/recording.h"

/* docs/files.md states these. A writer keeps to them too. */
#define MAX_RUNS 1000000
#define MAX_SAMPLES 200000000
#define MAX_PROPERTIES 10000
#define MAX_VALUE_BYTES (16 << 20)

/* Turns off views, triggers and virtual tables, and limits the size of a value. */
void untrusted_restrict(struct recording *recording);
/* Before the first read: refuses a schema that computes, and bounds each statement's work. */
bool untrusted_check(struct recording *recording, struct rtfit_error *error);
/* Samples are packed, so a small file can stand for more of them than any memory holds. */
bool untrusted_check_samples(struct recording *recording, struct rtfit_error *error);

#endif
