/* The most that a task's commands can move in one period when nothing holds them back. */
#ifndef PLAN_COMMAND_PEAK_H
#define PLAN_COMMAND_PEAK_H

#include "recording/commands.h"

/* Of `jobs` like this one, in any order, with each command at its recorded speed. */
double most_command_bytes_in_period(const struct commands *job, uint64_t jobs, uint64_t period_ns);

#endif
