/* What is doubtful about a run, in words, and the rule for runs that stand apart. */
#ifndef RECORDING_RUN_FLAGS_H
#define RECORDING_RUN_FLAGS_H

#include "recording/recording.h"

struct run_flag_description {
    enum run_flag flag;
    /* As tables and JSON have it: "preempted". */
    const char *name;
    /* Follows "3 of 10 runs ". */
    const char *warning;
};

/* Ended by an entry with no name. */
extern const struct run_flag_description run_flag_descriptions[];

/* One warning for each flag that any of the recording's runs has. */
void recording_warn_of_flags(const struct recording *recording);

/* Flags the runs whose time or reads are far from the others'. They stay in every analysis. */
bool recording_flag_outliers(struct recording *recording, struct rtfit_error *error);

#endif
