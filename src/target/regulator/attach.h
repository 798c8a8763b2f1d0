/* Putting meters on every thread of a program that is already running. For hold.c. */
#ifndef TARGET_REGULATOR_ATTACH_H
#define TARGET_REGULATOR_ATTACH_H

#include "target/regulator/crew.h"

/* The threads of the programs and of their descendants, which are added to `threads`. */
bool attach_list_threads(const pid_t *programs, size_t count, struct process_list *threads,
                         struct rtfit_error *error);

/* Adds the program to each of the crew's lanes, whose `meter` says what to count and where. */
bool attach_program(struct crew *crew, pid_t pid, struct parking *parking,
                    struct rtfit_error *error);

#endif
