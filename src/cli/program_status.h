/* The exit status of a command that returns its program's. */
#ifndef CLI_PROGRAM_STATUS_H
#define CLI_PROGRAM_STATUS_H

#include "cli/command.h"

/* Says so where a signal ended the program. */
int status_of_program(const char *name, int wait_status);
/* Prints the error. `start_error` is the errno where the program could not be started, else 0. */
int status_of_failure(const struct command *command, const struct rtfit_error *error,
                      int start_error);

#endif
