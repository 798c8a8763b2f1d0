/* The recording's copy of its properties table, for recording.c. */
#ifndef RECORDING_PROPERTIES_H
#define RECORDING_PROPERTIES_H

#include "recording/recording.h"

bool properties_load(struct recording *recording, struct rtfit_error *error);
void properties_free(struct recording *recording);

#endif
