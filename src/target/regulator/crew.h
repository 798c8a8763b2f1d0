/* The lanes of one regulator: starting and stopping them, and adding up what they saw. */
#ifndef TARGET_REGULATOR_CREW_H
#define TARGET_REGULATOR_CREW_H

#include "target/regulator/lane.h"
#include "target/regulator/regulator.h"

/* Zero was never opened, and may be stopped and closed. */
struct crew {
    struct lanes_shared shared;
    /* As it was when the crew was opened. There is room for a lane on each. */
    cpu_set_t online;
    struct lane *lanes;
    size_t lane_count;
    struct period_tally sum;
};

bool crew_open(struct crew *crew, struct rtfit_error *error);
/* The caller opens its meter. */
struct lane *crew_add_lane(struct crew *crew, const struct regulation *regulation);
/* Returns once every lane is enforcing. */
bool crew_start(struct crew *crew, struct rtfit_error *error);
/* Fails where a lane has given up. */
bool crew_check(const struct crew *crew, struct rtfit_error *error);
/* Fails where the counter has missed a part of the time. */
bool crew_check_coverage(struct crew *crew, struct rtfit_error *error);
void crew_stop(struct crew *crew);
/* After the stop: makes both checks, fills in the counts and adds to the CPUs. */
bool crew_close_books(struct crew *crew, struct regulated_run *run, struct rtfit_error *error);
void crew_close(struct crew *crew);

#endif
